import { sameSnapshot } from "../../git/snapshot/snapshot";
import { SnapshotView } from "../../git/snapshot/view";
import type { Run } from "../base/shell";
import type { TurnRecord } from "../model/state";
import type { Workspace } from "../store/workspace";
import { liveTurnsOf } from "./check-turns";
import { type Check, Checker } from "./checker";
import type { Replay, ReplayedTurn } from "./fold";
import { filesAfter, hasFiles } from "./stages";

/** The exit status that says "these files cannot be tested", as in `git bisect run`. */
export const UNTESTABLE = 125;

export interface Probe {
  turn: TurnRecord;
  /** On the files with which the turn began. */
  isBefore?: true;
  run: Run;
}

export interface Bisection {
  setup?: Run;
  probes: Probe[];
  /** The earliest turn known to fail. Absent if the newest passes. */
  failure?: { turn: ReplayedTurn; run: Run };
  /** The check failed on the files with which that turn began, too. */
  failedBefore: boolean;
  /** Turns between the last that passes and the failing one, which could not be tested. */
  untested: number[];
}

/** Takes it that the check passes up to some turn and fails from there on. */
export async function bisect(
  workspace: Workspace,
  replay: Replay,
  check: Check,
  onProbe: (probe: Probe) => void,
): Promise<Bisection> {
  const { objects } = workspace.repository;
  await using checker = new Checker(workspace, replay.head?.id ?? "", check);
  const live = liveTurnsOf(replay);
  const probes: Probe[] = [];
  const probe = async (files: SnapshotView, turn: TurnRecord, isBefore?: true) => {
    const run = await checker.run(files, turn.number);
    if (!run) return undefined;
    probes.push({ turn, isBefore, run });
    onProbe({ turn, isBefore, run });
    return run.exitCode === UNTESTABLE ? undefined : run;
  };
  let suspects = live.filter(hasFiles);
  let passing: TurnRecord | undefined;
  let failure: Bisection["failure"];
  while (!checker.setup?.exitCode) {
    const at = failure ? suspects.length >> 1 : suspects.length - 1;
    const turn = suspects[at];
    if (!turn) break;
    const run = await probe(filesAfter(objects, turn), turn);
    if (!run) suspects = suspects.toSpliced(at, 1);
    else if (run.exitCode === 0) {
      passing = turn;
      suspects = suspects.slice(at + 1);
    } else {
      failure = { turn, run };
      suspects = suspects.slice(0, at);
    }
  }
  let failedBefore = false;
  if (failure) {
    const before = SnapshotView.of(objects, failure.turn.spans[0].base);
    const isKnownGood = passing && sameSnapshot(filesAfter(objects, passing).snapshot, before.snapshot);
    failedBefore = !isKnownGood && Boolean((await probe(before, failure.turn, true))?.exitCode);
  }
  const after = passing?.number ?? 0;
  const until = failure?.turn.number ?? Number.POSITIVE_INFINITY;
  const untested = live.map(({ number }) => number).filter((number) => number > after && number < until);
  return { setup: checker.setup, probes, failure, failedBefore, untested };
}
