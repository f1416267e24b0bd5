import * as z from "zod/mini";
import { listIfPresent } from "../../../git/base/disk";
import { dirname } from "../../../git/platform/paths";
import { type Headless, looseText, modelFlag } from "../shared/headless";
import { chatsFolder } from "./home";

const text = looseText();
const Line = z.object({
  type: z.string(),
  role: text,
  content: text,
  message: text,
  status: text,
  output: text,
  tool_id: text,
  tool_name: text,
  parameters: z.optional(z.unknown()),
  error: z.catch(z.optional(z.object({ message: text })), undefined),
});

/** Without its screen, Gemini CLI does not even offer the model a tool that it would have to ask about. */
const REFUSED = /^Tool "(?:replace|write_file|run_shell_command)" not found|denied by policy/;
const REFUSAL = "Gemini CLI's own settings did not allow that call. Allow the tool in its settings or policies.";

export const headless: Headless = {
  takes: /^(?:image\/|application\/pdf)/,

  /**
   * Gemini CLI's `@path` skips images and documents, so the model is told where to read them. The folder that it gets
   * access to holds nothing else.
   */
  start: ({ args, model, texts, files }) => ({
    args: [
      "--output-format=stream-json",
      ...modelFlag(model),
      ...args,
      ...(files[0] ? [`--include-directories=${dirname(files[0].path)}`] : []),
    ],
    input: [...texts, ...files.map(({ path }) => `Attached, for you to read first: ${path}`)].join("\n\n"),
  }),

  reader: () => (value) => {
    const line = Line.safeParse(value).data;
    const { tool_id: id = "", status, error } = line ?? {};
    switch (line?.type) {
      case "message":
        return line.role === "assistant" ? [{ type: "text", text: line.content ?? "" }] : [];
      case "tool_use":
        return [{ type: "call", id, name: line.tool_name ?? "", input: line.parameters }];
      case "tool_result": {
        const text = error?.message ?? line.output ?? "";
        const result = { type: "result", id, isError: status !== "success", text } as const;
        return REFUSED.test(error?.message ?? "") ? [result, { type: "notice", text: REFUSAL }] : [result];
      }
      case "error":
        return [{ type: "notice", text: line.message ?? "" }];
      case "result":
        return [{ type: "ended", outcome: status === "success" ? "completed" : "failed", error: error?.message }];
      default:
        return [];
    }
  },

  findLog(nativeId, place) {
    const folder = chatsFolder(place);
    const name = folder && listIfPresent(folder).find((file) => file.endsWith(`-${nativeId.slice(0, 8)}.jsonl`));
    return name ? `${folder}/${name}` : undefined;
  },
};
