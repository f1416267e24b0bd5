/** What the user asked to leave out. */

import type { DocumentItem } from "../../model/session-document";
import type { Header } from "./session";
import type { ExportedTurn } from "./turn";

/** `toolText` is the input and output of tool calls, whose names and statuses stay. */
type Omission = "reasoning" | "tools" | "toolText" | "diffs" | "metadata" | "timestamps";
export type Omissions = Partial<Record<Omission, boolean>>;

function without<T extends object>(value: T, ...groups: (false | undefined | (keyof T)[])[]): T {
  const rest = { ...value };
  for (const key of groups.flatMap((keys) => keys || [])) delete rest[key];
  return rest;
}

export function trimHeader(header: Header, omit: Omissions): Header {
  return without(header, omit.metadata && ["directory", "tags"], omit.timestamps && ["exportedAt", "createdAt"]);
}

/** A tool call, or the notice that brings the answer of a sub-agent in the background. */
function holdsToolText({ kind, subAgent }: DocumentItem): boolean {
  return kind === "tool" || (kind === "notice" && subAgent !== undefined);
}

function withoutToolText(item: DocumentItem): DocumentItem {
  const { itemId, kind, status, tool, source, subAgent } = item;
  if (!holdsToolText(item)) return item;
  return {
    itemId,
    kind,
    text: "",
    status,
    tool: typeof tool === "object" ? { name: tool.name } : tool,
    source,
    subAgent: subAgent && without(subAgent, ["result"]),
  };
}

function trimItems(items: readonly DocumentItem[], omit: Omissions): DocumentItem[] {
  return items
    .filter(({ kind }) => !(omit.reasoning && kind === "reasoning") && !(omit.tools && kind === "tool"))
    .map((item) => (omit.toolText ? withoutToolText(item) : item))
    .map((item) => (omit.metadata && item.subAgent ? { ...item, subAgent: without(item.subAgent, ["model"]) } : item));
}

function countItems({ items, subAgents = [] }: Pick<ExportedTurn, "items" | "subAgents">): number {
  return subAgents.reduce((sum, log) => sum + log.items.length, items.length);
}

/**
 * Only a loss of content counts as `truncated`. A sub-agent's conversation goes with the tool call that started it, and
 * its messages count as that call's input and output.
 */
export function trimTurn(turn: ExportedTurn, omit: Omissions): ExportedTurn {
  const items = trimItems(turn.items, omit);
  const subAgents = (omit.tools ? undefined : turn.subAgents)?.map((log) => {
    const kept = log.items.filter(({ kind }) => !omit.toolText || kind === "tool");
    return without({ ...log, items: trimItems(kept, omit) }, omit.metadata && ["model", "usage"]);
  });
  const lostToolText = omit.toolText === true && turn.items.some(holdsToolText);
  const changes = turn.changes?.map((change) =>
    omit.diffs && change.diff !== undefined ? { ...change, diff: undefined, truncated: true } : change,
  );
  return without(
    {
      ...turn,
      items,
      subAgents,
      changes,
      truncated: turn.truncated || lostToolText || countItems({ items, subAgents }) < countItems(turn),
    },
    omit.metadata && ["agent", "model", "usage", "commit", "branch"],
    omit.timestamps && ["at", "endedAt"],
  );
}
