/** What the commands that run turns share: their options, consent, Ctrl-C and their result. */

import type { UserMessage } from "../../core/model/messages";
import { sentJson } from "../../core/send/json";
import type { Sent } from "../../core/send/send";
import type { Observer } from "../../core/send/turn";
import { readFileToAttach } from "../../core/store/attachments";
import type { QueuedPrompt } from "../../core/store/queue-state";
import { PERMISSIONS } from "../../core/store/queue-state";
import type { Host } from "../../core/store/workspace";
import { type Option, UsageError } from "../framework/command";
import { LiveTurn } from "../render/live-turn";
import { readInput } from "../terminal/input";
import { count } from "../terminal/text";
import { inert, isTerminal, type Ui } from "../terminal/ui";
import { cancelOnSignals } from "./signals";

export const ATTACH_OPTION = {
  value: "FILE",
  repeats: true,
  help: "Add a text file, an image or a PDF. Give it once for each file",
} as const satisfies Option;

export const ALLOW_OPTION = {
  value: "WHAT",
  repeats: true,
  help: `What the built-in engine or an ACP agent may do unasked: ${PERMISSIONS.join(",")}`,
} as const satisfies Option;

const MAX_PROMPT_KIB = 1024;

export async function readPrompt(ui: Ui): Promise<string> {
  if (await isTerminal(0)) ui.remark("Type the prompt, then Ctrl-D.");
  return readInput(undefined, MAX_PROMPT_KIB, "Attach it as a file.").toString().trimEnd();
}

export function permissionsOf(lists: readonly string[] = []): QueuedPrompt["allow"] {
  return lists
    .flatMap((list) => list.split(","))
    .map((word) => {
      const permission = PERMISSIONS.find((known) => known === word.trim());
      if (permission) return permission;
      throw new UsageError(`--allow takes ${PERMISSIONS.join(", ")}, not "${word}".`);
    });
}

export function attachmentsOf({ cwd }: Host, files: readonly string[] = []): UserMessage["attachments"] {
  return files.map((file) => readFileToAttach(cwd, file));
}

export function terminalObserver(ui: Ui): Observer {
  const live = new LiveTurn(ui);
  const cancelling = cancelOnSignals();
  return {
    signal: cancelling.signal,
    report: (event) => live.show(event),
    async approve({ kind, summary }, signal) {
      live.endLine();
      if (!(await ui.canPrompt())) {
        ui.remark(`Denied, since nobody can be asked: ${summary}`);
        ui.hint(`--allow ${kind} permits it.`);
        return false;
      }
      const { confirm, isCancel } = await import("@clack/prompts");
      // A prompt keeps listening to its signal after it has been answered, so each prompt gets a signal of its own.
      const asking = new AbortController();
      const withdraw = () => asking.abort();
      signal.addEventListener("abort", withdraw);
      const message = `Allow this?\n${inert(summary)}`;
      const answer = await confirm({ message, initialValue: false, output: process.stderr, signal: asking.signal });
      signal.removeEventListener("abort", withdraw);
      if (isCancel(answer) && !signal.aborted) cancelling.abort();
      return answer === true;
    },
  };
}

export function hintAtHeld(ui: Ui, held: number): void {
  if (held > 0)
    ui.hint(`The queue is held with ${count(held, "prompt")}. \`mendcode queue send\` or your next \`send\` runs it.`);
}

export function queuedInWords({ entry, position, isHeld, joinsTurn }: NonNullable<Sent["queued"]>): string {
  const start = `Queued as ${entry.id}, number ${position}.`;
  if (isHeld) return start;
  if (entry.policy === "immediate") return `${start} The running turn is being interrupted for it.`;
  if (joinsTurn) return `${start} It joins the running turn after its current tool calls, or else starts the next.`;
  if (entry.policy === "after-response") return `${start} It runs when the running turn has ended.`;
  return `${start} It cannot join the running turn, so it goes first in the next.`;
}

/** Prints what became of a prompt, and returns the exit status. */
export function reportSent(ui: Ui, sent: Sent): number {
  const { answer, queued, turns, held, isRepeat } = sent;
  const wasStreamed = turns.some(({ turn }) => turn === answer?.turn);
  ui.result(sentJson(sent), () => {
    if (answer) return wasStreamed || !answer.text ? [] : [inert(answer.text.trimEnd())];
    return [queued ? queuedInWords(queued) : "The prompt was dropped from the queue."];
  });
  if (answer && !wasStreamed && !ui.isJson)
    ui.remark(
      `${isRepeat ? "Sent before, as" : "That was"} turn ${answer.turn} (${answer.outcome}). ${answer.error?.message ?? ""}`.trim(),
    );
  hintAtHeld(ui, held);
  if (queued && !queued.isHeld)
    ui.hint("`mendcode wait` waits for the answer, and `mendcode queue` changes what is waiting.");
  const hasSucceeded = answer ? answer.outcome === "completed" : queued?.isHeld === false;
  return hasSucceeded ? 0 : 1;
}
