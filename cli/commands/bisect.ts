import { UserError } from "../../core/base/errors";
import { openWorkspace } from "../../core/record/lock";
import { type Bisection, bisect, type Probe, UNTESTABLE } from "../../core/replay/bisect";
import { findJournal, replayJournal } from "../../core/replay/journal";
import { bisectJson } from "../../core/replay/json";
import { isSound } from "../../core/replay/verdict";
import { nameTurns } from "../../core/store/find-turn";
import { command, UsageError } from "../framework/command";
import { type Conclusion, outputOf, runTime, runWords, setupFailure, showConclusion } from "../render/replay/checks";
import { CHECK_OPTIONS, checkOf, requireFiles, withPlan } from "../shared/check-options";

function showProbe({ turn, isBefore, run }: Probe): string {
  const words = run.exitCode === UNTESTABLE ? "cannot be tested" : runWords(run);
  return `${isBefore ? "Before turn" : "Turn"} ${turn.number}: ${words}, ${runTime(run)}`;
}

function hasPassed({ probes }: Bisection): boolean {
  return probes.some(({ run }) => run.exitCode === 0);
}

function conclusionOf(found: Bisection): Conclusion {
  const { failure } = found;
  if (!failure) {
    const headline = hasPassed(found) ? "The newest turn that can be tested passes." : "No turn could be tested.";
    return setupFailure(found.setup) ?? { headline };
  }
  const { turn, run } = failure;
  if (found.failedBefore)
    return { headline: `It already fails on the files with which turn ${turn.number} began.`, evidence: outputOf(run) };
  return { headline: `First failure: turn ${turn.number}`, prompt: turn.preview, evidence: outputOf(run) };
}

function doubtsOf({ failure, untested }: Bisection): string[] {
  if (!failure || untested.length === 0) return [];
  return [`The cause may lie in ${nameTurns(untested)}, which could not be tested.`];
}

export default command({
  usage: "[SESSION|REF] --exec CMD [--copy] [--setup CMD] [--timeout SECONDS]",
  details:
    "Halves the live turns until one is left, in a scratch checkout. Exits 1 if it finds a failing turn.\n" +
    `As with \`git bisect run\`, the command exits ${UNTESTABLE} for files that it cannot test.`,
  maxArgs: 1,
  options: CHECK_OPTIONS,
  examples: ["mendcode bisect --setup 'npm ci' --exec 'npm test'", "mendcode bisect 3fa9c1 --copy --exec 'make check'"],
  async run({ host, ui, args, flags }) {
    const check = checkOf(flags);
    if (!check) throw new UsageError("Give the command to test with: --exec CMD.");
    if (args[0] !== undefined && flags.session !== undefined)
      throw new UsageError(`"${args[0]}" and --session cannot be used together.`);
    const workspace = await openWorkspace(host);
    const { repository } = workspace;
    const replay = replayJournal(repository.objects, findJournal(repository, args[0] ?? flags.session));
    const session = replay.header?.session;
    if (!isSound(replay))
      throw new UserError("damaged", `Session ${session} does not replay.`, "`mendcode replay` says what is wrong.");
    requireFiles(replay);
    const planned = await withPlan(check, { host, ui, flags }, workspace, replay);
    const found = await bisect(workspace, replay, planned, (probe) => ui.print(showProbe(probe)));
    const { failure } = found;
    ui.result(bisectJson(session, found), () => [
      ...showConclusion(conclusionOf(found), ui.colors),
      ...doubtsOf(found),
    ]);
    if (failure && !found.failedBefore)
      ui.hint(`\`mendcode diff ${failure.turn.number} -s ${session}\` shows its change.`);
    else if (failure && !hasPassed(found) && flags.setup === undefined && !flags.copy)
      ui.hint(
        "It ran in a scratch checkout, which has no ignored files. If it needs dependencies, bring yours with --copy, or install them with --setup CMD.",
      );
    return failure || !hasPassed(found) ? 1 : 0;
  },
});
