/**
 * Beside `chats/<conversation>.jsonl`, a sub-agent has `subagents/<conversation>/agent-<id>.jsonl`, however deeply it
 * is nested. Its `agent-<id>.meta.json` names the call that started it.
 */

import { listIfPresent, readIfPresent } from "../../../git/base/disk";
import { basename, resolve } from "../../../git/platform/paths";
import type { SubAgentReader } from "../../model/sub-agents";
import { type Fields, fieldsOf, stringOf } from "../shared/fields";
import { readRows } from "../shared/reader/conversation";
import { parseAll } from "../shared/reader/open-row";
import type { Reader } from "../shared/reader/reader";
import { type Finder, readerOfFiles, wholeLog } from "../shared/sub-agent-logs";
import type { Row } from "./rows";

function metasIn(folder: string): { id: string; meta: Fields }[] {
  const ids = listIfPresent(folder).flatMap((name) => /^agent-(.+)\.meta\.json$/.exec(name)?.[1] ?? []);
  return ids.map((id) => {
    const text = readIfPresent(`${folder}/agent-${id}.meta.json`)?.toString() ?? "";
    return { id, meta: fieldsOf(Bun.JSONL.parseChunk(text).values[0]) };
  });
}

function finderFor(reader: Reader<Row>, log: string): Finder {
  const folder = resolve(log, "../../subagents", basename(log, ".jsonl"));
  let byCall: Map<unknown, { id: string; meta: Fields }> | undefined;
  return ({ call }) => {
    byCall ??= new Map(metasIn(folder).map((found) => [found.meta.toolUseId, found]));
    const found = byCall.get(call);
    if (!call || !found) return undefined;
    const { id, meta } = found;
    const read = () => {
      const lines = wholeLog(`${folder}/agent-${id}.jsonl`);
      const model = stringOf(fieldsOf(meta.persistedCliFlags).model);
      return lines && { ...readRows(reader, parseAll(reader, lines)), model };
    };
    return { id, call, agent: stringOf(meta.agentType), read };
  };
}

export function subAgentReader(reader: Reader<Row>, log: string | undefined): SubAgentReader {
  return readerOfFiles(log, (path) => finderFor(reader, path));
}
