import { fieldsOf, listOf } from "../shared/fields";
import { eventOf, isInjected, type Row } from "./rows";

/** What the screen shows of a resumed conversation. The model's side is in the `response_item` rows. */
const SHOWN_ITEMS = new Set<unknown>(["UserMessage", "AgentMessage"]);

/** The part of a row that a resume needs. Settings name the original directory, so only their provider is kept. */
export function nativeRow(row: Row): Row | undefined {
  const { type, payload } = row;
  if (type === "response_item") return isInjected(payload) ? undefined : row;
  if (type === "session_meta") return { ...row, payload: { model_provider: payload.model_provider } };
  if (type === "compacted") {
    const history = listOf(payload.replacement_history).filter((item) => !isInjected(fieldsOf(item)));
    return { ...row, payload: { message: payload.message, replacement_history: history.length ? history : undefined } };
  }
  const event = eventOf(row);
  if (event === "thread_settings_applied") {
    const model_provider = fieldsOf(payload.thread_settings).model_provider_id;
    return { ...row, type: "session_meta", payload: { model_provider } };
  }
  const isShown = event === "item_completed" && SHOWN_ITEMS.has(fieldsOf(payload.item).type);
  return isShown || event === "task_started" ? row : undefined;
}

/**
 * Of a turn's settings, a resume needs which generation of tools for sub-agents the thread has. That is added to the
 * turn's opening row, since `import` counts a turn's stored rows to find those that are new.
 */
export function keepSubAgentVersions(rows: readonly Row[]): void {
  let opening: Row | undefined;
  for (const row of rows) {
    if (eventOf(row) === "task_started") opening = row;
    const { multi_agent_version } = row.payload;
    if (opening && row.type === "turn_context" && multi_agent_version)
      Object.assign(opening.payload, { multi_agent_version });
  }
}
