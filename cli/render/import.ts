import { findAdapter } from "../../core/agents/registry";
import { nameSession } from "../../core/model/session-name";
import type { ImportedSession, ImportReport, Skipped } from "../../core/transfer/import/import";
import type { ListedLog } from "../../core/transfer/import/list";
import { count, cut, showTime, table } from "../terminal/text";
import { inert } from "../terminal/ui";

const SKIPPED: readonly [keyof Skipped, noun: string, qualifier: string][] = [
  ["rows", "bookkeeping or unknown row", ""],
  ["duplicateRows", "duplicate row", ""],
  ["cutLines", "unfinished last line", ""],
  ["damagedLines", "damaged line", ""],
  ["abandonedTurns", "turn", " rewound in the agent"],
  ["attachments", "attachment", " held only by name"],
];

const fitted = (lines: string[], width: number | undefined) => lines.map((line) => (width ? cut(line, width) : line));

export function showLogs(logs: readonly ListedLog[], width: number | undefined): string[] {
  if (logs.length === 0) return ["No agent's conversation was found for this project."];
  const rows = logs.map(({ modifiedAt, agent, turns, newTurns, state, session, title }) => [
    showTime(modifiedAt),
    agent,
    count(turns, "turn"),
    session === null ? state : `${state} as ${session}${newTurns > 0 ? `, ${newTurns} new` : ""}`,
    inert(title),
  ]);
  const lines = fitted(table(rows, [2]), width);
  return logs.flatMap(({ source }, index) => [lines[index] ?? "", `  ${inert(source)}`]);
}

function showOne({ id, state, added, title, origin }: ImportedSession): string {
  const from = findAdapter(origin.format)?.title ?? "an export";
  if (state === "created") return `Imported ${count(added, "turn")} from ${from} as session ${id}: ${inert(title)}`;
  const name = nameSession({ id, title });
  if (state === "unchanged") return `Nothing new for session ${name}.`;
  return added > 0 ? `Added ${count(added, "turn")} to session ${name}.` : `Brought session ${name} up to date.`;
}

export function showImport(
  { sessions, recorded, deleted }: ImportReport,
  isAll: boolean,
  width: number | undefined,
): string[] {
  const gone = deleted.length > 0 ? [`Left out ${count(deleted.length, "conversation")} that you have deleted.`] : [];
  if (!isAll)
    return [
      ...sessions.map(showOne),
      ...recorded.map(({ session }) => `Nothing new: it is recorded as ${session}.`),
      ...gone,
    ];
  const changed = sessions.filter(({ state }) => state !== "unchanged");
  const rows = changed.map(({ id, origin, added, state, title }) => [
    id,
    origin.format,
    count(added, state === "created" ? "turn" : "new turn"),
    inert(title),
  ]);
  const turns = changed.reduce((sum, { added }) => sum + added, 0);
  const held = sessions.length - changed.length + recorded.length;
  const summary =
    changed.length > 0 ? `Imported ${count(turns, "turn")} in ${count(changed.length, "session")}.` : "Nothing new.";
  const rest = held > 0 ? ` ${count(held, "conversation")} ${held === 1 ? "was" : "were"} here already.` : "";
  return [...fitted(table(rows, [2]), width), summary + rest, ...gone];
}

export function showSkipped(sessions: readonly ImportedSession[]): string[] {
  const parts = SKIPPED.flatMap(([key, noun, qualifier]) => {
    const amount = sessions.reduce((sum, { skipped }) => sum + skipped[key], 0);
    return amount > 0 ? [count(amount, noun) + qualifier] : [];
  });
  const notes = sessions.flatMap(({ id, notes }) => notes.map((note) => `${id}: ${note}`));
  return parts.length > 0 ? [`Skipped ${parts.join(", ")}.`, ...notes] : notes;
}
