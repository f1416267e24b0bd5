import type { LiveOutput } from "../../model/messages";
import type { Item } from "../../model/transcript";

/** Adds a piece of a turn's live output to its items so far. */
export function addLiveOutput(items: Item[], output: LiveOutput): void {
  if (output.type === "call") {
    const { id: itemId, name, input } = output;
    items.push({ itemId, kind: "tool", text: "", status: "interrupted", tool: { name, input } });
  } else if (output.type === "result") {
    const call = items.findLast(({ itemId }) => itemId === output.id);
    if (call) Object.assign(call, { text: output.text, status: output.isError ? "failed" : "completed" });
  } else {
    const kind = output.type === "text" ? "agent_message" : output.type;
    const last = items.at(-1);
    if (last?.kind === kind && kind !== "notice") last.text += output.text;
    else items.push({ itemId: `output-${items.length + 1}`, kind, text: output.text, status: "completed" });
  }
}
