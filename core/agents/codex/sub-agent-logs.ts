/** A sub-agent is a thread with a rollout of its own. Its parent's items name it by the thread's id. */
import type { Conversation } from "../../model/conversation";
import type { SubAgentReader } from "../../model/sub-agents";
import { countOf, fieldsOf, listOf, stringOf } from "../shared/fields";
import { readRows } from "../shared/reader/conversation";
import { parseAll } from "../shared/reader/open-row";
import type { Part } from "../shared/reader/reader";
import { type Finder, isPlainId, readerOfFiles, wholeLog } from "../shared/sub-agent-logs";
import { unwrapped } from "../shared/typed-text";
import { reader } from "./reader";
import { filesNamed } from "./rollouts";
import { parseRow, type Row, textOf } from "./rows";

/** A task or message from another agent. Its body is encrypted by the model's server, so only its heading is kept. */
function messagesIn({ type, payload, timestamp }: Row): Part[] {
  if (type !== "response_item" || payload.type !== "agent_message") return [];
  const blocks = listOf(payload.content).map(fieldsOf);
  const text = blocks
    .map((block) => (block.type === "encrypted_content" ? "(encrypted)" : textOf(block.text)))
    .join("");
  return text ? [{ kind: "prompt", id: stringOf(payload.id) ?? `message-${timestamp}`, text: unwrapped(text) }] : [];
}

function conversationIn(lines: readonly unknown[]): Conversation {
  // A sub-agent that was given its parent's turns begins with a copy of their rows.
  const firstOwn = countOf(parseRow(lines[0])?.payload.subagent_history_start_ordinal);
  const own = lines.filter((line) => countOf(fieldsOf(line).ordinal) >= firstOwn);
  const partsOf = (row: Row) => [...reader.partsOf(row), ...messagesIn(row)];
  return readRows({ ...reader, partsOf }, parseAll(reader, own));
}

function finderFor(log: string): Finder {
  let files: string[] | undefined;
  return ({ call: id, agent }) => {
    if (!isPlainId(id)) return undefined;
    const read = () => {
      files ??= filesNamed(log, ".jsonl");
      const file = files.find((name) => name.endsWith(`-${id}.jsonl`));
      const lines = file === undefined ? undefined : wholeLog(file);
      return lines && conversationIn(lines);
    };
    return { id, call: id, agent, read };
  };
}

export function subAgentReader(log: string | undefined): SubAgentReader {
  return readerOfFiles(log, finderFor);
}
