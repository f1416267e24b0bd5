import * as z from "zod/mini";
import { type Headless, looseText, modelFlag } from "../headless";
import { schemas } from "./messages";

const Line = z.object({
  type: z.string(),
  part: z.optional(z.extend(schemas().part, { reason: looseText() })),
  error: z.optional(schemas().error),
});

export const headless: Headless = {
  takes: /^(?:image\/|application\/pdf)/,

  start: ({ args, model, texts, files }) => ({
    args: [
      "run",
      "--format=json",
      "--thinking",
      ...modelFlag(model),
      ...args,
      ...files.map(({ path }) => `--file=${path}`),
    ],
    input: texts.join("\n\n"),
  }),

  reader: () => (value) => {
    const { type, part, error } = Line.safeParse(value).data ?? {};
    if (error) return [{ type: "ended", outcome: "failed", error: error.data?.message ?? error.name }];
    if (!part) return [];
    if (type === "text" || type === "reasoning") return [{ type, text: `${part.text}\n` }];
    if (type === "step_finish" && part.reason === "stop") return [{ type: "ended", outcome: "completed" }];
    const { callID: id = part.id, tool: name = "", state } = part;
    if (!state) return [];
    // It shows a call only once that is over.
    return [
      { type: "call", id, name, input: state.input },
      { type: "result", id, isError: state.status === "error", text: state.output ?? state.error ?? "" },
    ];
  },
};
