/** Turns the history into the AI SDK's messages, which the SDK then writes in each provider's protocol. */
import type { LanguageModelV3Message, LanguageModelV3Prompt, SharedV3ProviderMetadata } from "@ai-sdk/provider";
import { attachmentPart } from "./attachments";
import type { HistoryEntry } from "./history";

type From<Role> = Extract<LanguageModelV3Message, { role: Role }>;

const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } } };

/** What a request needs that the items do not hold. */
export interface Extras {
  attachment(entry: HistoryEntry, name: string): Buffer | undefined;
  /** A signature is good only for its model and its exact text, so it lasts for the running turn and is not stored. */
  metadata(entry: HistoryEntry): SharedV3ProviderMetadata | undefined;
}

/** The APIs take only an object, which malformed or shortened arguments are not. */
function asObject(input: unknown): unknown {
  return typeof input === "object" && input !== null && !Array.isArray(input) ? input : { unparsed: input };
}

function userMessage(entry: HistoryEntry, extras: Extras): From<"user"> {
  const { text, attachments = [] } = entry.item;
  const files = attachments.map(({ name, mime }) => attachmentPart(name, mime, extras.attachment(entry, name)));
  return { role: "user", content: [{ type: "text", text: text.trim() ? text : "(no text)" }, ...files] };
}

export function modelPrompt(system: string, entries: readonly HistoryEntry[], extras: Extras): LanguageModelV3Prompt {
  const messages: LanguageModelV3Prompt = [];
  const usedIds = new Set<string>();
  let response: { step: unknown; said: From<"assistant">; results: From<"tool"> } | undefined;
  for (const entry of entries) {
    const { kind, itemId, text, status, tool, step } = entry.item;
    if (kind === "user_message" || kind === "notice") {
      response = undefined;
      messages.push(userMessage(entry, extras));
      continue;
    }
    const providerOptions = extras.metadata(entry);
    if (kind !== "tool" && !text.trim() && !providerOptions) continue;
    // An import may have dropped `step`. Words that follow a call then start the next response.
    const followsCall = step === undefined && kind !== "tool" && response?.results.content.length;
    if (!response || response.step !== step || followsCall) {
      response = { step, said: { role: "assistant", content: [] }, results: { role: "tool", content: [] } };
      messages.push(response.said, response.results);
    }
    if (kind !== "tool") {
      response.said.content.push({ type: kind === "reasoning" ? "reasoning" : "text", text, providerOptions });
      continue;
    }
    const toolCallId = usedIds.has(itemId) || !/^[\w-]{1,40}$/.test(itemId) ? `mendcode_${usedIds.size}` : itemId;
    usedIds.add(toolCallId);
    const call = { toolCallId, toolName: tool?.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unknown" };
    const output = { type: status === "completed" ? "text" : "error-text", value: text || "(no output)" } as const;
    response.said.content.push({ type: "tool-call", ...call, input: asObject(tool?.input), providerOptions });
    response.results.content.push({ type: "tool-result", ...call, output });
  }
  const sent = messages.filter(({ content }) => content.length > 0);
  const last = sent.at(-1);
  if (last) last.providerOptions = CACHED;
  return [{ role: "system", content: system, providerOptions: CACHED }, ...sent];
}
