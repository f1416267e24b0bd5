/** A sub-agent is a thread with a rollout of its own. Its parent's items name it by the thread's id. */
import type { Conversation } from "../../model/conversation";
import type { SubAgentReader } from "../../model/sub-agents";
import { countOf, fieldsOf, listOf, stringOf } from "../shared/fields";
import { newItem } from "../shared/item-builder";
import { type Finder, isPlainId, readerOfFiles, wholeLog } from "../shared/sub-agent-logs";
import { ConversationBuilder } from "./conversation";
import { filesNamed } from "./rollouts";
import { parseRow, type Row, textOf } from "./rows";

/** A task or message from another agent. Its body is encrypted by the model's server, so only its heading is kept. */
function messageIn({ type, payload }: Row): string | undefined {
  if (type !== "response_item" || payload.type !== "agent_message") return undefined;
  const blocks = listOf(payload.content).map(fieldsOf);
  return blocks.map((block) => (block.type === "encrypted_content" ? "(encrypted)" : textOf(block.text))).join("");
}

function conversationIn(lines: readonly unknown[]): Conversation {
  // A sub-agent that was given its parent's turns begins with a copy of their rows.
  const firstOwn = countOf(parseRow(lines[0])?.payload.subagent_history_start_ordinal);
  const builder = new ConversationBuilder();
  for (const [position, line] of lines.entries()) {
    const row = countOf(fieldsOf(line).ordinal) >= firstOwn ? parseRow(line) : undefined;
    if (!row) continue;
    builder.add(row);
    const message = messageIn(row);
    if (message)
      builder.conversation.items.push(newItem(stringOf(row.payload.id) ?? `row-${position}`, "user_message", message));
  }
  return builder.conversation;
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
