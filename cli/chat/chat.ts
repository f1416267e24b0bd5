/** Ties the keys, the drawing and the sending together. */

import { asUserError, UserError } from "../../core/base/errors";
import type { Policy } from "../../core/config/schema";
import type { UserMessage } from "../../core/model/messages";
import { hasMarker } from "../../core/secrets/markers";
import type { ChatSession } from "../../core/send/chat-session";
import { readFileToAttach } from "../../core/store/attachments";
import { storedMessage, undoneMessage } from "../../core/store/draft";
import type { Host } from "../../core/store/workspace";
import { withHome } from "../../git/base/environment";
import { platform } from "../../git/platform/current";
import { suggestion } from "../framework/suggest";
import type { Theme } from "../render/markdown";
import type { Key } from "../screen/keys";
import { Composer } from "./composer";
import { drawFoot } from "./foot";
import { InlineTerminal } from "./inline-terminal";
import { type EarlierTurn, showEarlier } from "./opening";
import { runSlashCommand } from "./run-command";
import { Sender, type SenderOptions } from "./sender";
import { HELP, type Line, parseLine, SLASH_NAMES, wordsOf } from "./slash";
import { Transcript } from "./transcript";

const FRAME_MS = 25;
type Answer = "yes" | "no" | "always";
/** A question can come up in the middle of a sentence, so no single letter answers it: Enter has to follow. */
const ANSWERS = new Map<string, Answer>([
  ["y", "yes"],
  ["yes", "yes"],
  ["n", "no"],
  ["no", "no"],
  ["a", "always"],
  ["always", "always"],
]);
const MAX_PROMPT_BYTES = 1 << 20;
const POLICIES = { steer: "after-tools", restart: "immediate" } as const;

export interface ChatStart extends SenderOptions {
  /** Oldest first. */
  earlier: EarlierTurn[];
  heading: string;
  /** Sent at once. */
  prompt?: string;
  /** Only fills the input. */
  initial?: string;
}

export class Chat {
  private readonly terminal = new InlineTerminal((key) => this.press(key));
  private readonly transcript: Transcript;
  private readonly composer: Composer;
  private readonly sender: Sender;
  private readonly leaving = Promise.withResolvers<number>();
  /** Submitted lines are dealt with one after the other. */
  private pending = Promise.resolve();
  private runsCommand = false;
  private frame: Timer | undefined;
  /** One long block is rendered whole in each frame, so frames that take longer come less often. */
  private framePause = FRAME_MS;

  constructor(
    private readonly host: Host,
    private readonly theme: Theme,
    private readonly session: ChatSession,
    private readonly start: ChatStart,
  ) {
    this.transcript = new Transcript(
      theme,
      () => this.terminal.size.columns - 1,
      (lines) => this.terminal.print(lines),
    );
    this.composer = new Composer(start.earlier.map(({ prompt }) => prompt));
    this.sender = new Sender(session, this.transcript, start, () => this.drawSoon());
  }

  /** Returns the exit status. */
  async run(): Promise<number> {
    const { heading, earlier, prompt, initial } = this.start;
    this.transcript.remark(heading, this.theme.bold);
    showEarlier(this.transcript, earlier);
    if (initial !== undefined) this.composer.fill({ text: initial, attachments: [] });
    else await this.showDraft();
    using _terminal = this.takeTerminal();
    if (prompt !== undefined) this.inTurn(() => this.send({ text: prompt, attachments: [] }, undefined));
    const status = await this.leaving.promise;
    await this.pending;
    this.sender.cancel();
    await this.sender.idle();
    await this.sayGoodbye().catch((error) => this.showLostInput(error));
    return status;
  }

  private takeTerminal(): Disposable {
    for (const signal of platform.stopSignals)
      process.on(signal, () => (signal === "SIGINT" && this.runsCommand) || this.leaving.resolve(1));
    for (const event of ["end", "error"]) process.stdin.on(event, () => this.leaving.resolve(1));
    process.on("uncaughtExceptionMonitor", () => this.terminal.close());
    process.stdout.on("resize", () => this.drawSoon());
    const clock = setInterval(() => this.sender.workingSince && this.drawSoon(), 1000);
    this.terminal.open();
    this.draw();
    return {
      [Symbol.dispose]: () => {
        clearInterval(clock);
        this.terminal.close();
      },
    };
  }

  private press(key: Key): void {
    const { sender, composer } = this;
    const { name } = key;
    const { text, cursor } = composer.input;
    const isWorking = sender.workingSince !== undefined;
    const isAnswer = sender.question && name === "enter" && ANSWERS.has(text.trim().toLowerCase());
    if (isAnswer) this.answer(ANSWERS.get(composer.takeAnswer()));
    else if (sender.question && (name === "ctrl-y" || name === "ctrl-n")) this.answer(name === "ctrl-y" ? "yes" : "no");
    else if (isWorking && (name === "escape" || name === "ctrl-c")) sender.cancel();
    else if (name === "ctrl-c" || (name === "ctrl-d" && cursor === text.length)) this.leaving.resolve(0);
    else if (name === "ctrl-l") this.terminal.clearScreen();
    else if (name === "ctrl-z") this.suspend();
    else this.edit(key, isWorking);
    this.drawSoon();
  }

  private edit(key: Key, isWorking: boolean): void {
    if (this.composer.press(key)) return;
    if (key.name === "enter") this.submit(undefined);
    else if (key.name === "tab" && isWorking) this.submit("after-response");
  }

  private answer(answer: Answer | undefined): void {
    if (!answer) return;
    const taken = {
      yes: "Allowed.",
      no: "Denied.",
      always: `Allowed, as is every ${this.sender.question} in this chat.`,
    };
    this.transcript.remark(taken[answer]);
    this.sender.answer(answer !== "no", { always: answer === "always" });
  }

  private suspend(): void {
    this.terminal.close();
    platform.suspend?.();
    this.terminal.open();
  }

  private submit(policy: Policy | undefined): void {
    if (this.composer.input.text.trim() === "") return;
    const { isDraft, ...typed } = this.composer.take();
    const line = parseLine(typed.text.trimEnd());
    this.inTurn(async () => {
      if (isDraft && line.kind === "prompt") await this.session.dropDraft();
      await this.perform(line, typed, policy);
    });
  }

  private inTurn(work: () => Promise<void>): void {
    this.pending = this.pending
      .then(work)
      .catch((error) => this.transcript.failure(error))
      .finally(() => this.drawSoon());
  }

  private async perform(line: Line, typed: UserMessage, policy: Policy | undefined): Promise<void> {
    const { composer, transcript } = this;
    switch (line.kind) {
      case "prompt":
      case "steer":
      case "restart": {
        const message = { text: line.text, attachments: typed.attachments };
        return this.send(message, line.kind === "prompt" ? policy : POLICIES[line.kind], typed.text);
      }
      case "command":
        transcript.prompt(typed.text);
        return this.runCommand(line.name, line.argv);
      case "attach":
        return composer.attach(
          wordsOf(line.text).map((file) => readFileToAttach(this.host.cwd, withHome(file, this.host.env))),
        );
      case "help":
        return transcript.remark(HELP, (it) => it);
      case "exit":
        return this.leaving.resolve(0);
      case "unknown": {
        composer.giveBack(typed);
        const hint =
          suggestion(
            `/${line.name}`,
            SLASH_NAMES.map((name) => `/${name}`),
          ) ?? "/help lists them.";
        throw new UserError(
          "invalid_input",
          `There is no command /${line.name}.`,
          `${hint} //${line.name} sends it to the agent.`,
        );
      }
    }
  }

  /** A prompt that cannot be sent returns to the input. */
  private async send(message: UserMessage, policy: Policy | undefined, typed = message.text): Promise<void> {
    const onUnsent = (error: unknown) => {
      // Only the waiting was given up, and the prompt is still in another terminal's queue.
      if (asUserError(error)?.code !== "cancelled") this.composer.giveBack({ ...message, text: typed });
      this.transcript.failure(error);
    };
    try {
      requireSendable(message.text);
      await this.sender.send(message, policy, onUnsent);
    } catch (error) {
      onUnsent(error);
    }
  }

  private async runCommand(name: string, argv: string[]): Promise<void> {
    const { session, sender } = this;
    const change = await runSlashCommand(
      { host: this.host, session, sender, transcript: this.transcript, lend: (work) => this.lend(work) },
      name,
      argv,
    );
    if (change) await this.showDraft({ onlyUndone: change === "undone" });
    if (session.source) await sender.refresh();
  }

  /** Gives the terminal to a command, for its questions and its pager. A running turn goes on meanwhile. */
  private async lend(work: () => Promise<number>): Promise<number> {
    this.terminal.close();
    this.runsCommand = true;
    try {
      return await work();
    } finally {
      this.runsCommand = false;
      this.terminal.open();
    }
  }

  /** Fills an empty input with the session's stored draft, or else with the prompt that was undone last. */
  private async showDraft({ onlyUndone = false } = {}): Promise<void> {
    const journal = this.session.id ? await this.session.journal() : undefined;
    if (!journal || this.composer.input.text !== "") return;
    const stored = onlyUndone ? undefined : storedMessage(journal);
    const draft = stored ?? undoneMessage(journal);
    if (draft) this.composer.fill(draft, { isDraft: stored !== undefined });
  }

  private async sayGoodbye(): Promise<void> {
    const { session, transcript } = this;
    const { isTouched, isDraft, unsent, input } = this.composer;
    if (isTouched && unsent) {
      const keeper = await session.keepDraft(unsent, { replaces: unsent.isDraft });
      const aside = `This session has a draft already, so your input is the draft of session ${keeper}.`;
      transcript.remark(keeper === session.id ? "Your input is kept as the draft." : aside);
    } else if (isDraft && input.text === "") await session.dropDraft();
    if (session.id) transcript.remark(`To go on: mendcode chat -s ${session.id}`);
  }

  private showLostInput(error: unknown): void {
    this.transcript.failure(error);
    const { unsent } = this.composer;
    if (unsent) this.transcript.remark(`Your input could not be kept. It was:\n${unsent.text}`, (it) => it);
  }

  private drawSoon(): void {
    this.frame ??= setTimeout(() => this.draw(), this.framePause);
  }

  private draw(): void {
    this.frame = undefined;
    const began = performance.now();
    const { choice, queued, question, workingSince, isCancelling } = this.sender;
    const state = {
      streaming: this.transcript.advance(),
      queued,
      question,
      input: this.composer.input,
      attachments: this.composer.attachments.map(({ name }) => name),
      agent: choice.model ? `${choice.agent} (${choice.model})` : choice.agent,
      workingMs: workingSince && Date.now() - workingSince,
      isCancelling,
    };
    this.terminal.draw(drawFoot(state, this.terminal.size, this.theme));
    this.framePause = Math.max(FRAME_MS, 5 * (performance.now() - began));
  }
}

function requireSendable(text: string): void {
  if (Buffer.byteLength(text) > MAX_PROMPT_BYTES)
    throw new UserError("too_large", "The prompt is over 1 MiB.", "Save it as a file, and /attach that.");
  if (hasMarker(text))
    throw new UserError(
      "invalid_input",
      "The prompt has a placeholder where a secret was, and the secret was not kept.",
      "Type it in again.",
    );
}
