/**
 * Two things that a turn needs may lie anywhere in the log: an image's content, which is logged once and before its
 * first use, and a sub-agent's rows. The whole log is read for them, but only when a turn has one.
 */
import { type Fields, stringOf } from "../shared/fields";
import { readRows } from "../shared/reader/conversation";
import type { LogReader } from "../shared/reader/reader";
import { collectSubAgents, type Finder } from "../shared/sub-agent-logs";
import { reader } from "./reader";
import { assetsOf, parseRow, type Row } from "./rows";

/** `reread` parses the value again, so that it need not be kept. */
type Values = Iterable<{ value: Fields; reread(): unknown }>;

interface LogIndex {
  assets: Map<unknown, () => unknown>;
  /** The sub-agents' ids, by the call that started each. */
  started: Map<unknown, string>;
  rowsByAgent: Map<string, (() => unknown)[]>;
}

function indexOf(values: Values): LogIndex {
  const index: LogIndex = { assets: new Map(), started: new Map(), rowsByAgent: new Map() };
  for (const { value, reread } of values) {
    const { type, data, agentId } = parseRow(value) ?? {};
    if (type === "session.binary_asset") index.assets.set(data?.assetId, reread);
    if (!agentId) continue;
    if (type === "subagent.started") index.started.set(data?.toolCallId, agentId);
    if (!index.rowsByAgent.has(agentId)) index.rowsByAgent.set(agentId, []);
    index.rowsByAgent.get(agentId)?.push(reread);
  }
  return index;
}

/** The reader for one log, which has these values. */
export function readerOf(wholeLog: () => Values): LogReader<Row> {
  let known: LogIndex | undefined;
  const index = () => {
    known ??= indexOf(wholeLog());
    return known;
  };
  const find: Finder = ({ call, agent }) => {
    const id = index().started.get(call);
    if (!id || !call) return undefined;
    const rows = () => (index().rowsByAgent.get(id) ?? []).flatMap((reread) => parseRow(reread()) ?? []);
    return { id, call, agent, read: () => readRows(reader, rows()) };
  };
  return {
    ...reader,
    parse(value) {
      const row = reader.parse(value);
      for (const asset of row ? assetsOf(row) : [])
        if (asset.assetId) asset.data ??= stringOf(parseRow(index().assets.get(asset.assetId)?.())?.data.data);
      return row;
    },
    subAgentsOf: () => (clues) => collectSubAgents(clues, find),
  };
}
