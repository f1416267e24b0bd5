import * as is from "../../../git/base/schema";
import { type Headless, modelFlag } from "../shared/headless";
import { schemas } from "./messages";
import type { Variant } from "./variant";

const Line = is.object({
  type: is.string(),
  part: is.optional(schemas().part),
  error: is.optional(schemas().error),
});

export function headlessOf({ env }: Variant): Headless {
  return {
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
      env,
    }),

    reader: () => (value) => {
      const { type, part, error } = Line.safeParse(value).data ?? {};
      if (error) return [{ type: "ended", outcome: "failed", error: error.data?.message ?? error.name }];
      if (!part) return [];
      if (type === "text" || type === "reasoning") return [{ type, text: `${part.text}\n` }];
      if (type === "step_finish" && part.reason === "stop") return [{ type: "ended", outcome: "completed" }];
      const { callID: id = part.id, tool: name = "", state } = part;
      if (!state) return [];
      // opencode reports a call only once the call has ended.
      return [
        { type: "call", id, name, input: state.input },
        { type: "result", id, isError: state.status === "error", text: state.output ?? state.error ?? "" },
      ];
    },
  };
}
