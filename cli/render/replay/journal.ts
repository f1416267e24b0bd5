/** What the fold of a recording showed, in words. */

import { preview } from "../../../core/base/text";
import type { RecordingHeader } from "../../../core/model/recording-format";
import { titleOf } from "../../../core/model/state";
import { turnJson } from "../../../core/query/turn-json";
import type { Replay, ReplayedTurn } from "../../../core/replay/fold";
import type { SessionReport } from "../../../core/replay/verdict";
import { count, showTime, table } from "../../terminal/text";
import { type Colors, inert } from "../../terminal/ui";
import { showConversation } from "../conversation";
import { turnRemarks } from "../turn";

/** The end of the year 9999. A recording file can hold any number as a time. */
const LAST_TIME = 253_402_200_000_000;

function timeOf(at: number): string {
  return at > 0 && at < LAST_TIME ? showTime(at) : "an unknown time";
}

export function sessionTitle({ head: state, header }: Replay): string {
  const title = state && titleOf(state);
  return preview(`Session ${state?.id ?? header?.session ?? "without a start"}${title ? `: ${title}` : ""}`, 160);
}

function beginning({ parent, origin, project, turns }: RecordingHeader["history"]): string | undefined {
  if (parent) return `session ${parent.session} at turn ${parent.atTurn}, with ${count(turns.length, "turn")}`;
  if (origin) return `an import of ${origin.format} session ${origin.id}`;
  return project?.commit && `commit ${project.commit.slice(0, 10)}${project.branch ? ` on ${project.branch}` : ""}`;
}

export function showHeader(replay: Replay, { bold }: Colors): string[] {
  const { header } = replay;
  const facts = header && {
    Format: header.format,
    Started: timeOf(header.startedAt),
    Model: header.model,
    Directory: header.directory,
    "Began from": beginning(header.history),
  };
  const rows = Object.entries(facts ?? {}).flatMap(([name, value]) => (value ? [[name, preview(value, 300)]] : []));
  return [bold(inert(sessionTitle(replay))), ...table(rows).map(inert)];
}

export function showTranscript(turns: readonly ReplayedTurn[], full: boolean, colors: Colors): string[] {
  return turns.flatMap((turn) => {
    const { number, label, at, agent, model, undone, transcript } = turn;
    const facts = [timeOf(at), agent, model, ...turnRemarks(turnJson(turn))].filter(Boolean).join(", ");
    const title = `${colors.bold(`Turn ${number}`)}${inert(`${label ? ` [${label}]` : ""}  ${facts}`)}`;
    if (!transcript?.items.length || (undone && !full)) return ["", title, colors.dim(`  ${inert(turn.preview)}`)];
    const error = transcript.error ? ["", colors.red(inert(transcript.error.message))] : [];
    return ["", title, ...showConversation(transcript.items, { full, colors }), ...error];
  });
}

/** Each thing that was skipped or is wrong, with where it is. */
export function findings({ replay, source }: SessionReport): string[] {
  // In a journal's recording, the header is the only line before the events.
  const place = (line: number) => (source === "file" ? `line ${line}` : `entry ${line - 1}`);
  const { skipped, damage, nextSessionAt } = replay;
  return [
    ...skipped.map(
      ({ position, line, kind, reason }) =>
        `Skipped entry ${position}${source === "file" ? ` on ${place(line)}` : ""} (${preview(kind)}): ${reason}`,
    ),
    ...damage.map(({ line, problem }) => `Damaged${line ? ` at ${place(line)}` : ""}: ${preview(problem, 400)}`),
    ...(nextSessionAt ? [`A second session starts at line ${nextSessionAt}. Only the first was replayed.`] : []),
  ];
}

export function verdictRows({ replay, source }: SessionReport): [name: string, value: string][] {
  const { applied, skipped, deterministic, liveMatch, fingerprint, recordedFingerprint, damage } = replay;
  const match = {
    yes: `yes (${fingerprint})`,
    no: `no (folded ${fingerprint ?? "nothing"}, recorded ${preview(recordedFingerprint ?? "")})`,
    unknown: "unknown (it was never sealed)",
  };
  const sound = source === "file" ? "none" : "none: every commit and object is there";
  return [
    ["Entries", `${applied} applied, ${skipped.length} skipped`],
    ["Folds agree", deterministic ? "yes" : "no"],
    ["Matches live", match[liveMatch]],
    ["Damage", damage.length > 0 ? count(damage.length, "problem") : sound],
  ];
}

export function showVerdict(report: SessionReport): string[] {
  return [...table(verdictRows(report)), ...findings(report)].map(inert);
}
