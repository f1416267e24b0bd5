import type { LiveOutput } from "../../model/messages";
import type { Item } from "../../model/transcript";

/** Adds a piece of a turn's progress to its items so far. */
export function addProgress(items: Item[], progress: LiveOutput): void {
  if (progress.type === "call") {
    const { id: itemId, name, input } = progress;
    items.push({ itemId, kind: "tool", text: "", status: "interrupted", tool: { name, input } });
  } else if (progress.type === "result") {
    const call = items.findLast(({ itemId }) => itemId === progress.id);
    if (call) Object.assign(call, { text: progress.text, status: progress.isError ? "failed" : "completed" });
  } else {
    const kind = progress.type === "text" ? "agent_message" : progress.type;
    const last = items.at(-1);
    if (last?.kind === kind && kind !== "notice") last.text += progress.text;
    else items.push({ itemId: `output-${items.length + 1}`, kind, text: progress.text, status: "completed" });
  }
}
