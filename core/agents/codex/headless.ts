import * as z from "zod/mini";
import { type Headless, type HeadlessEvent, looseText, modelFlag } from "../shared/headless";

const text = looseText();
const Item = z.looseObject({
  id: z.string(),
  type: z.string(),
  text,
  message: text,
  command: text,
  aggregated_output: text,
  status: text,
  tool: text,
  changes: z.catch(z.optional(z.array(z.object({ path: text }))), undefined),
});
const Line = z.object({
  type: z.string(),
  message: text,
  item: z.optional(Item),
  error: z.optional(z.object({ message: text })),
});

function callOf({
  id,
  type,
  command,
  changes,
  tool,
  arguments: input,
  query,
}: z.infer<typeof Item>): HeadlessEvent | undefined {
  if (type === "command_execution") return { type: "call", id, name: "Bash", input: { command } };
  if (type === "file_change")
    return { type: "call", id, name: "apply_patch", input: { path: changes?.map(({ path }) => path).join(", ") } };
  if (type === "web_search") return { type: "call", id, name: type, input: { query } };
  return tool ? { type: "call", id, name: tool, input } : undefined;
}

export const headless: Headless = {
  takes: /^image\//,

  start: ({ args, model, texts, files }) => ({
    args: ["exec", "--json", ...modelFlag(model), ...args, ...files.map(({ path }) => `--image=${path}`), "-"],
    input: texts.join("\n\n"),
  }),

  reader() {
    const begun = new Set<string>();
    return (value) => {
      const { type, item, message, error } = Line.safeParse(value).data ?? {};
      if (type === "turn.completed") return [{ type: "ended", outcome: "completed" }];
      if (type === "turn.failed") return [{ type: "ended", outcome: "failed", error: error?.message }];
      if (type === "error" && message?.startsWith("Reconnecting")) return [{ type: "notice", text: message }];
      if (!item) return [];
      const isOver = type === "item.completed";
      const { id, text = "", aggregated_output = "", status = "completed" } = item;
      if (isOver && item.type === "agent_message") return [{ type: "text", text: `${text}\n` }];
      if (isOver && item.type === "reasoning") return [{ type: "reasoning", text: `${text}\n` }];
      if (isOver && item.type === "error") return [{ type: "notice", text: item.message ?? "" }];
      const call = callOf(item);
      if (!call) return [];
      const events = begun.has(id) ? [] : [call];
      begun.add(id);
      return isOver
        ? [...events, { type: "result", id, isError: status !== "completed", text: aggregated_output }]
        : events;
    };
  },
};
