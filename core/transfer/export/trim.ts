/** What the user asked to leave out. */

import type { Header } from "./session";
import type { ExportedTurn } from "./turn";

export type Omissions = Partial<Record<"reasoning" | "tools" | "diffs" | "metadata" | "timestamps", boolean>>;

function without<T extends object>(value: T, ...groups: (false | undefined | (keyof T)[])[]): T {
  const rest = { ...value };
  for (const key of groups.flatMap((keys) => keys || [])) delete rest[key];
  return rest;
}

export function trimHeader(header: Header, omit: Omissions): Header {
  return without(header, omit.metadata && ["directory", "tags"], omit.timestamps && ["exportedAt", "createdAt"]);
}

/** Only a loss of content counts as `truncated`. */
export function trimTurn(turn: ExportedTurn, omit: Omissions): ExportedTurn {
  const items = turn.items
    .filter(({ kind }) => !(omit.reasoning && kind === "reasoning") && !(omit.tools && kind === "tool"))
    .map((item) => (omit.metadata && item.subAgent ? { ...item, subAgent: without(item.subAgent, ["model"]) } : item));
  const changes = turn.changes?.map((change) =>
    omit.diffs && change.diff !== undefined ? { ...change, diff: undefined, truncated: true } : change,
  );
  return without(
    { ...turn, items, changes, truncated: turn.truncated || items.length < turn.items.length },
    omit.metadata && ["agent", "model", "usage", "commit", "branch"],
    omit.timestamps && ["at", "endedAt"],
  );
}
