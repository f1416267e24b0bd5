/** What `replay` and `bisect` print with `--json`. */

import type { Run } from "../base/shell";
import { titleOf } from "../model/state";
import type { Item } from "../model/transcript";
import type { TurnJson } from "../query/turn-json";
import { turnJson } from "../query/turn-json";
import type { Bisection } from "./bisect";
import type { TurnResult } from "./check-turns";
import { isFailure } from "./check-turns";
import type { Replay } from "./fold";
import type { Selected } from "./select";
import type { SessionReport } from "./verdict";

export interface ReplayedTurnJson extends TurnJson, Omit<TurnResult, "turn" | "run">, Partial<Omit<Run, "exitCode">> {
  /** Null if no command ran on this turn. */
  exitCode: number | null;
  prompt?: string;
  items?: Item[];
}

export interface ReplayJson extends Omit<Replay, "head" | "turns"> {
  session?: string;
  title?: string;
  firstFailure: number | null;
  firstConflict: number | null;
  setup?: Run;
  turns: ReplayedTurnJson[];
}

/** With `withTranscript`, each live turn has its prompt and items. */
export function replayJson({ replay, setup, results }: SessionReport, withTranscript: boolean): ReplayJson {
  const { head: state, turns, ...facts } = replay;
  const transcripts = new Map(withTranscript ? turns.map(({ number, transcript }) => [number, transcript]) : []);
  const session = state?.id ?? replay.header?.session;
  return {
    session,
    title: state && titleOf(state),
    ...facts,
    firstFailure: results.find(isFailure)?.turn.number ?? null,
    firstConflict: results.find(({ conflicts }) => conflicts)?.turn.number ?? null,
    setup,
    turns: results.map(({ turn, run, ...result }) => {
      const { prompt, items } = transcripts.get(turn.number) ?? {};
      return { ...turnJson(turn), ...result, exitCode: null, ...run, prompt, items };
    }),
  };
}

export interface BranchReplayJson extends Pick<ReplayJson, "deterministic" | "liveMatch" | "firstFailure"> {
  branch: string;
  firstFailureSession: string | null;
  turns: { session?: string; number: number; exitCode: number | null }[];
  sessions: (ReplayJson & Pick<Selected, "reason">)[];
  /** The ids of sessions that cannot be read, and may belong to the branch. */
  unreadable?: string[];
}

const WORST_FIRST = ["no", "unknown", "yes"] as const;

/** The fields of one session's report stand for all of them: the worst answer, and the first failure. */
export function branchReplayJson(
  branch: string,
  reports: readonly (SessionReport & Selected)[],
  unreadable?: string[],
): BranchReplayJson {
  const sessions = reports.map((report) => ({ ...replayJson(report, false), reason: report.reason }));
  const failed = sessions.find(({ firstFailure }) => firstFailure !== null);
  const matches = sessions.map(({ liveMatch }) => liveMatch);
  return {
    branch,
    deterministic: sessions.every(({ deterministic }) => deterministic),
    liveMatch: WORST_FIRST.find((answer) => matches.includes(answer)) ?? "unknown",
    firstFailure: failed?.firstFailure ?? null,
    firstFailureSession: failed?.session ?? null,
    turns: sessions.flatMap(({ session, turns }) =>
      turns.map(({ number, exitCode }) => ({ session, number, exitCode })),
    ),
    sessions,
    unreadable,
  };
}

export interface BisectJson extends Omit<Bisection, "failure" | "probes"> {
  session?: string;
  firstFailure: number | null;
  /** The prompt of the first failing turn. */
  prompt?: string;
  steps: (Run & { number: number; before?: true })[];
}

export function bisectJson(session: string | undefined, { failure, probes, ...rest }: Bisection): BisectJson {
  return {
    session,
    firstFailure: failure?.turn.number ?? null,
    prompt: failure?.turn.transcript?.prompt,
    ...rest,
    steps: probes.map(({ turn, isBefore, run }) => ({ number: turn.number, before: isBefore, ...run })),
  };
}

/** What `init --ci` prints. `workflow` is the path of the file. */
export type WorkflowJson = { workflow: string } & ({ changed: boolean } | { text: string; dryRun: true });
