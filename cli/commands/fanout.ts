import { fanoutJson } from "../../core/send/fanout/json";
import { type AttemptResult, runAttempt } from "../../core/send/fanout/run";
import { type Attempt, setUpFanout } from "../../core/send/fanout/set-up";
import type { Observer } from "../../core/send/turn";
import type { Choice } from "../../core/store/queue-state";
import { command, openConfigured, UsageError } from "../framework/command";
import { showContenders } from "../render/compare";
import { FanoutProgress, showAttempts } from "../render/fanout";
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
  usage: "PROMPT AGENT[:MODEL]… [--attach FILE] [--allow WHAT]",
  details:
    `Each of ${FEWEST} to ${MOST} agents gets a fork of the session, in a worktree with your files as they are now.\n` +
    "Your own checkout stays as it is until you merge one. A PROMPT of - is read from stdin.\n" +
    "Exits 1 unless every agent completes its turn.",
  maxArgs: Number.POSITIVE_INFINITY,
  options: { attach: ATTACH_OPTION, allow: ALLOW_OPTION },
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
    const request = { message, choices, allow, session: flags.session };
    await using fanout = await setUpFanout(workspace, request, terminal.signal);
    const { parent, attempts, notes } = fanout;
    for (const note of notes) ui.remark(note);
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
    ui.hint(
      `Test them with \`mendcode compare ${results.map(({ session }) => session.slice(0, 6)).join(" ")} --exec CMD\`.`,
    );
    ui.hint("Take one:  mendcode merge SESSION");
    ui.hint("Clear up:  mendcode session remove-worktree SESSION");
    return results.every(({ outcome }) => outcome === "completed") ? 0 : 1;
  },
});
