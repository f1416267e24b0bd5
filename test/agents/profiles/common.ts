import * as anthropic from "../../support/agents/model-server";
import { blocksIn, systemIn } from "../../support/agents/vendor-rules";

/** A model that checks what its thinking comes after. */
export const CHECKING_MODEL = "claude-opus-5-5";
export const ANTHROPIC_REASONING = /"signature":/;

export const mentioning = (prompt: string, files: string[] = []) =>
  [prompt, ...files.map((file) => `@${file}`)].join(" ");
export const isImage = (file: string) => file.endsWith(".png");

export const ANTHROPIC = { say: anthropic.say, think: (text: string) => anthropic.think(text, btoa(text)) };

export function messagesRequest({ requests }: anthropic.ModelServer): unknown[] {
  const request = requests.findLast(({ tools }) => tools?.length);
  const blocks = request.messages.flatMap(({ role, content }) =>
    blocksIn(content).map((block) => ({ role, ...block })),
  );
  return [{ model: request.model }, ...systemIn(request), ...request.tools, ...blocks];
}
