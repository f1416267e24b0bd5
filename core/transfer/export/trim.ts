/** What the user asked to leave out. */

import type { DocumentItem } from "../../model/session-document";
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

function trimItems(items: readonly DocumentItem[], omit: Omissions): DocumentItem[] {
  return items
    .filter(({ kind }) => !(omit.reasoning && kind === "reasoning") && !(omit.tools && kind === "tool"))
    .map((item) => (omit.metadata && item.subAgent ? { ...item, subAgent: without(item.subAgent, ["model"]) } : item));
}

function countItems({ items, subAgents = [] }: Pick<ExportedTurn, "items" | "subAgents">): number {
  return subAgents.reduce((sum, log) => sum + log.items.length, items.length);
}

/** Only a loss of content counts as `truncated`. A sub-agent's conversation goes with the tool call that started it. */
export function trimTurn(turn: ExportedTurn, omit: Omissions): ExportedTurn {
  const items = trimItems(turn.items, omit);
  const subAgents = (omit.tools ? undefined : turn.subAgents)?.map((log) =>
    without({ ...log, items: trimItems(log.items, omit) }, omit.metadata && ["model", "usage"]),
  );
  const changes = turn.changes?.map((change) =>
    omit.diffs && change.diff !== undefined ? { ...change, diff: undefined, truncated: true } : change,
  );
  return without(
    {
      ...turn,
      items,
      subAgents,
      changes,
      truncated: turn.truncated || countItems({ items, subAgents }) < countItems(turn),
    },
    omit.metadata && ["agent", "model", "usage", "commit", "branch"],
    omit.timestamps && ["at", "endedAt"],
  );
}
