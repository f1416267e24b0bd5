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
 * turn's opening row among the `stored` ones, since `import` counts a turn's rows to find those that are new.
 */
export function keepSubAgentVersion(stored: readonly unknown[], { payload: { multi_agent_version } }: Row): void {
  const opening = stored.findLast((row) => fieldsOf(fieldsOf(row).payload).type === "task_started");
  if (multi_agent_version) Object.assign(fieldsOf(fieldsOf(opening).payload), { multi_agent_version });
}
