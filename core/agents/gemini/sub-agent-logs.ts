/** A sub-agent's log is `chats/<conversation>/<its id>.jsonl`. Its call names that id once it has ended. */

import { listIfPresent, lstatIfPresent } from "../../../git/base/disk";
import { dirname } from "../../../git/platform/paths";
import type { SubAgentClue, SubAgentReader } from "../../model/sub-agents";
import { startOfLog } from "../shared/log-lines";
import { type FoundSubAgent, isPlainId, readerOfFiles } from "../shared/sub-agent-logs";
import { conversationFrom } from "./conversation";
import { History } from "./history";
import { readOperations } from "./rows";

function find(log: string, { call, nativeId: id, agent }: SubAgentClue): FoundSubAgent | undefined {
  if (!isPlainId(id)) return undefined;
  const read = () => {
    const chats = dirname(log);
    const folders = listIfPresent(chats).filter(isPlainId);
    const file = folders.map((folder) => `${chats}/${folder}/${id}.jsonl`).find((path) => lstatIfPresent(path));
    const logged = file ? readOperations(file, startOfLog(file)) : undefined;
    return logged && conversationFrom(logged.operations, new History());
  };
  return { id, call: call ?? id, agent, read };
}

export function subAgentReader(log: string | undefined): SubAgentReader {
  return readerOfFiles(log, (path) => (clue) => find(path, clue));
}
