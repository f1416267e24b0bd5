/**
 * A sub-agent's log is `<conversation>/subagents/agent-<id>.jsonl`, however deeply it is nested. Current versions add
 * `agent-<id>.meta.json`, which names the call that started it. The oldest put the log beside the conversation's.
 */

import { listIfPresent, readIfPresent } from "../../../git/base/disk";
import { dirname } from "../../../git/platform/paths";
import type { Conversation } from "../../model/conversation";
import type { SubAgentReader } from "../../model/sub-agents";
import { type Fields, fieldsOf, stringOf } from "../shared/fields";
import { readRows } from "../shared/reader/conversation";
import { type Finder, isPlainId, readerOfFiles, wholeLog } from "../shared/sub-agent-logs";
import { folderBeside } from "./folders";
import { readerOf } from "./reader";
import { rowIn } from "./row-shape";
import { blocksOf } from "./rows";

function metaOf(folder: string, id: string): Fields {
  return fieldsOf(Bun.JSONL.parseChunk(readIfPresent(`${folder}/agent-${id}.meta.json`)?.toString() ?? "").values[0]);
}

function idsByCall(folder: string): Map<unknown, string> {
  const ids = listIfPresent(folder).flatMap((name) => /^agent-(.+)\.meta\.json$/.exec(name)?.[1] ?? []);
  return new Map(ids.map((id) => [metaOf(folder, id).toolUseId, id]));
}

function conversationIn(lines: readonly unknown[], call: string, log: string): Conversation {
  const rows = lines.flatMap((line) => rowIn(line) ?? []);
  // A sub-agent that was forked from the conversation begins with a copy of it, up to the call that started it.
  const copied = rows.findLastIndex(({ message }) => blocksOf(message?.content).some(({ id }) => id === call));
  return readRows(readerOf(log), rows.slice(copied + 1));
}

function finderFor(log: string): Finder {
  const folder = folderBeside(log, "subagents");
  let byCall: Map<unknown, string> | undefined;
  return (clue) => {
    // A call that was interrupted has no result to name its sub-agent.
    if (clue.nativeId === undefined) byCall ??= idsByCall(folder);
    const id = clue.nativeId ?? byCall?.get(clue.call);
    if (!isPlainId(id)) return undefined;
    const { toolUseId, agentType } = metaOf(folder, id);
    const call = stringOf(toolUseId) ?? clue.call ?? id;
    const read = () => {
      const lines = wholeLog(`${folder}/agent-${id}.jsonl`) ?? wholeLog(`${dirname(log)}/agent-${id}.jsonl`);
      return lines && conversationIn(lines, call, log);
    };
    return { id, call, agent: stringOf(agentType) ?? clue.agent, read };
  };
}

export function subAgentReader(log: string | undefined): SubAgentReader {
  return readerOfFiles(log, finderFor);
}
