import { fanoutJson } from "../../core/send/fanout/json";
import { type AttemptResult, runAttempt } from "../../core/send/fanout/run";
import { type Attempt, setUpFanout } from "../../core/send/fanout/set-up";
import type { Observer } from "../../core/send/turn";
import type { Choice } from "../../core/store/queue-state";
import { command, openConfigured, UsageError } from "../framework/command";
import { showContenders } from "../render/compare";
import { FanoutProgress, showAttempts } from "../render/fanout";
import { CHECKOUT_OPTIONS, checkoutRequest } from "../shared/checkout-options";
import {
  ALLOW_OPTION,
  ATTACH_OPTION,
  attachmentsOf,
  permissionsOf,
  readPrompt,
  terminalObserver,
} from "../shared/sending";
import { columnsOf } from "../terminal/text";
import { isTerminal } from "../terminal/ui";

const FEWEST = 2;
const MOST = 8;

/** A model's name may hold colons of its own. */
function choiceOf(word: string): Choice {
  const [, agent, model] = /^([^:]+)(?::(.+))?$/.exec(word) ?? [];
  if (agent) return { agent, model };
  throw new UsageError(`"${word}" is neither AGENT nor AGENT:MODEL.`);
}

function notesOn({ fork }: Attempt): string[] {
  return [...fork.notes, ...fork.files.skipped.map(({ path, reason }) => `The worktrees lack ${path} (${reason}).`)];
}

/** Runs the attempts side by side. Their requests for approval reach the user one at a time. */
function runAll(attempts: readonly Attempt[], progress: FanoutProgress, terminal: Observer): Promise<AttemptResult[]> {
  let asking = Promise.resolve(false);
  return Promise.all(
    attempts.map(async (attempt) => {
      const result = await runAttempt(attempt, {
        signal: terminal.signal,
        report: (event) => progress.show(attempt, event),
        approve({ kind, summary }, signal) {
          const ask = async () =>
            !signal.aborted &&
            !terminal.signal?.aborted &&
            (await terminal.approve?.({ kind, summary: `[${attempt.label}] ${summary}` }, signal)) === true;
          asking = asking.then(() => progress.aside(ask));
          return asking;
        },
      });
      progress.end(attempt, result);
      return result;
    }),
  );
}

export default command({
  usage: "PROMPT AGENT[:MODEL]… [--attach FILE] [--allow WHAT] [--setup CMD] [--no-copy]",
  details:
    `Each of ${FEWEST} to ${MOST} agents gets a fork of the session, in a worktree with your files as they are now,\n` +
    "ignored ones too. Your own checkout stays as it is until you merge one. A PROMPT of - is read from stdin.\n" +
    "Exits 1 unless every agent completes its turn.",
  maxArgs: Number.POSITIVE_INFINITY,
  options: { attach: ATTACH_OPTION, allow: ALLOW_OPTION, ...CHECKOUT_OPTIONS },
  examples: [
    "mendcode fanout 'Fix the failing test' claude codex",
    "mendcode fanout 'Speed up the parser' claude:opus claude:sonnet builtin --allow write",
  ],
  async run({ host, ui, args: [word, ...names], flags }) {
    if (word === undefined) throw new UsageError("Give the prompt, in quotes, and then the agents.");
    if (names.length < FEWEST || names.length > MOST)
      throw new UsageError(
        `A fan-out takes ${FEWEST} to ${MOST} agents after its prompt, not ${names.length}.`,
        names.length > MOST ? "Is the prompt in quotes?" : "For one agent, use `mendcode send PROMPT --agent AGENT`.",
      );
    const choices = names.map(choiceOf);
    const allow = permissionsOf(flags.allow);
    const message = {
      text: word === "-" ? await readPrompt(ui) : word,
      attachments: attachmentsOf(host, flags.attach),
    };
    const workspace = await openConfigured(host, flags.session === undefined);
    const terminal = terminalObserver(ui);
    const isLive = !ui.isJson && host.env.TERM !== "dumb" && (await isTerminal(2));
    if (isLive) ui.remark(`Making ${choices.length} worktrees…`);
    using checkout = await checkoutRequest({ host, ui }, flags);
    const request = { message, choices, allow, checkout, session: flags.session };
    await using fanout = await setUpFanout(workspace, request, terminal.signal);
    const { parent, attempts } = fanout;
    for (const note of new Set(attempts.flatMap(notesOn))) ui.remark(note);
    let results: AttemptResult[];
    {
      using progress = new FanoutProgress(ui, attempts, isLive, terminal.signal);
      results = await runAll(attempts, progress, terminal);
    }

    const contenders = results.map(({ contender, label }) => ({ ...contender, title: label }));
    ui.result(fanoutJson(parent, results), () => [
      ...showContenders(contenders, ui.colors, columnsOf(ui, host.env)),
      "",
      ...showAttempts(results, ui.colors),
    ]);
    const idle = results.filter(({ outcome, contender }) => outcome === "completed" && contender.files === 0);
    if (idle.length > 0)
      ui.hint(
        `${idle.map(({ label }) => label).join(" and ")} changed no file. An agent cannot ask you here, so it may do only what its own settings allow.`,
      );
    const named = flags.session === undefined ? "" : ` ${results[0]?.session.slice(0, 6)}`;
    ui.hint(`Test them:  mendcode compare${named} --exec CMD`);
    ui.hint("Take one and clear up:  mendcode merge SESSION --clean");
    return results.every(({ outcome }) => outcome === "completed") ? 0 : 1;
  },
});
