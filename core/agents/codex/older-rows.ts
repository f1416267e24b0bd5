/**
 * Older versions of Codex logged no turn ids, no items for display and no usage records, and the oldest no wrapper
 * around a row. What is missing is made here, so that one parser reads them all and a resume shows the conversation.
 */
import { type Fields, fieldsOf, listOf, stringOf } from "../shared/fields";
import { eventOf, isInjected, parseJson, parseRow, type Row, splitMessage, textOf } from "./rows";

const FLAT_ITEM = /^(?:message|reasoning|\w+_call|\w+_call_output)$/;
const MACHINE_MADE =
  /^\s*<(?:user_shell_command|turn_aborted|subagent_notification|user_action|skill|hook_prompt|permissions)\b/;

/** A row in any of the formats. */
export function parseAnyRow(value: Fields): Row | undefined {
  if (value.payload !== undefined) return parseRow(value);
  const timestamp = stringOf(value.timestamp);
  if (value.type === undefined && typeof value.id === "string" && ("instructions" in value || "git" in value))
    return { timestamp, type: "session_meta", payload: value };
  return FLAT_ITEM.test(stringOf(value.type) ?? "") ? { timestamp, type: "response_item", payload: value } : undefined;
}

/** A prompt is logged in up to three forms: for the model, as an event, and as an item for display. */
export function promptFormOf(row: Row): "model" | "event" | "item" | undefined {
  const { type, payload } = row;
  if (eventOf(row) === "user_message") return MACHINE_MADE.test(textOf(payload.message)) ? undefined : "event";
  if (eventOf(row) === "item_completed") return fieldsOf(payload.item).type === "UserMessage" ? "item" : undefined;
  if (type !== "response_item" || payload.role !== "user" || isInjected(payload)) return undefined;
  const kinds = listOf(fieldsOf(payload.internal_chat_message_metadata_passthrough).content_item_kinds);
  const isTyped = kinds.length > 0 ? kinds.some((kind) => textOf(kind).startsWith("user.")) : undefined;
  return isTyped !== false && !MACHINE_MADE.test(textOf(payload.content)) ? "model" : undefined;
}

/** A result is plain text with a heading, or JSON inside a string. */
function resultOf(output: unknown): { text: string; hasFailed: boolean } {
  const whole = textOf(output) || textOf(fieldsOf(output).content);
  const { output: inner, metadata } = fieldsOf(whole.startsWith("{") ? parseJson(whole) : undefined);
  if (typeof inner === "string" && metadata) return { text: inner, hasFailed: Boolean(fieldsOf(metadata).exit_code) };
  return { text: whole, hasFailed: /^(?:Process exited with code|Exit code:) -?[1-9]/m.test(whole.slice(0, 200)) };
}

/** Makes the rows that current versions would have written beside those of one turn. */
export class RowUpgrader {
  readonly results = new Map<string, { text: string; hasFailed: boolean }>();
  private made = 0;

  /**
   * `loggedRoles` holds the roles whose messages the turn has as rows for the model. For any other role, such rows are
   * made from the events.
   */
  constructor(
    private readonly turnId: string,
    private readonly loggedRoles: ReadonlySet<unknown>,
  ) {}

  /** The row itself, if a resume can use it, and the rows that a current Codex would have written with it. */
  rowsFor(row: Row): Row[] {
    const { type, payload, timestamp } = row;
    const role = { user_message: "user", agent_message: "assistant" }[eventOf(row) ?? ""];
    if (typeof role === "string" && !this.loggedRoles.has(role)) {
      const content = [{ type: role === "user" ? "input_text" : "output_text", text: textOf(payload.message) }];
      return this.rowsFor({ timestamp, type: "response_item", payload: { type: "message", role, content } });
    }
    if (type === "compacted") return [row, this.displayRow(row, { type: "ContextCompaction" })];
    if (type !== "response_item") return [row];
    // These rows name commits in the original repository, which Codex's own undo would try to restore.
    if (payload.type === "ghost_snapshot") return [];
    const item = this.itemFor(row);
    if (payload.output !== undefined) this.results.set(textOf(payload.call_id), resultOf(payload.output));
    return item ? [row, this.displayRow(row, item)] : [row];
  }

  private itemFor(row: Row): Fields | undefined {
    const { type, role, content, summary } = row.payload;
    if (promptFormOf(row))
      return { type: "UserMessage", content: [{ type: "text", text: splitMessage(content).typed, text_elements: [] }] };
    if (role === "assistant") return { type: "AgentMessage", content: [{ type: "Text", text: textOf(content) }] };
    if (type === "reasoning") return { type: "Reasoning", summary_text: summary, raw_content: content };
    const shell = /^<user_shell_command>\s*<command>\s*(.*?)\s*<\/command>/s.exec(textOf(content))?.[1];
    return shell ? { type: "CommandExecution", source: "user_shell", command: [shell] } : undefined;
  }

  private displayRow({ timestamp }: Row, item: Fields): Row {
    const ids = { thread_id: this.turnId, turn_id: this.turnId };
    const payload = { type: "item_completed", ...ids, item: { id: `${this.turnId}-${++this.made}`, ...item } };
    return { timestamp, type: "event_msg", payload: { ...payload, completed_at_ms: Date.parse(timestamp ?? "") || 0 } };
  }
}
