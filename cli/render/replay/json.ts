import { titleOf } from "../../../core/model/state";
import { isFailure } from "../../../core/replay/check-turns";
import type { SessionReport } from "../../../core/replay/verdict";
import { turnJson } from "../turn";

/** With `withTranscript`, each live turn has its prompt and items. */
export function reportJson({ replay, setup, results }: SessionReport, withTranscript: boolean) {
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

/** The fields of one session's report stand for all of them: the worst answer, and the first failure. */
export function branchJson(branch: string, reports: readonly (SessionReport & { reason?: string })[]) {
  const sessions = reports.map((report) => ({ ...reportJson(report, false), reason: report.reason }));
  const failed = sessions.find(({ firstFailure }) => firstFailure !== null);
  const matches = sessions.map(({ liveMatch }) => liveMatch);
  return {
    branch,
    deterministic: sessions.every(({ deterministic }) => deterministic),
    liveMatch: ["no", "unknown", "yes"].find((answer) => matches.some((match) => match === answer)) ?? "unknown",
    firstFailure: failed?.firstFailure ?? null,
    firstFailureSession: failed?.session ?? null,
    turns: sessions.flatMap(({ session, turns }) =>
      turns.map(({ number, exitCode }) => ({ session, number, exitCode })),
    ),
    sessions,
  };
}
