/** Turns the history into the AI SDK's messages, which the SDK then writes in each provider's protocol. */
import type {
  JSONObject,
  LanguageModelV3Message,
  LanguageModelV3Prompt,
  SharedV3ProviderMetadata,
} from "@ai-sdk/provider";
import type { Provider, ReasoningSent } from "../../config/schema";
import { storageKey } from "../../model/transcript";
import { ownName } from "../../store/attachments";
import { attachmentPart } from "./attachments";
import type { HistoryEntry } from "./history";

type From<Role> = Extract<LanguageModelV3Message, { role: Role }>;

const CACHED = { anthropic: { cacheControl: { type: "ephemeral" } } };
/** For a server that demands reasoning with every response, where none was recorded. Some refuse an empty text. */
const NO_REASONING = { reasoning_content: "(none)" };

/** The ids of calls that each protocol takes. Kimi's models expect their own back, such as `functions.read:0`. */
const CALL_IDS = { anthropic: /^[\w-]{1,40}$/, "openai-compatible": /^[\w.:-]{1,40}$/ };

/** What a request needs that the items do not hold. */
export interface Extras {
  protocol: Provider["type"];
  reasoning: ReasoningSent;
  /** The `echo` of the response that the entry is part of. Like `metadata`, it lasts for the running turn. */
  echo(entry: HistoryEntry): JSONObject | undefined;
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
  const files = attachments.map((file) =>
    attachmentPart(ownName(file), file.mime, extras.attachment(entry, storageKey(file))),
  );
  return { role: "user", content: [{ type: "text", text: text.trim() ? text : "(no text)" }, ...files] };
}

/** The fields that an OpenAI-compatible server gets with a response, over those that the SDK writes. */
function reasoningFields(said: From<"assistant">, first: HistoryEntry, extras: Extras): JSONObject | undefined {
  if (extras.reasoning === "none") return undefined;
  if (extras.reasoning === "turn") return extras.echo(first);
  const hasReasoning = said.content.some(({ type }) => type === "reasoning");
  return { reasoning_details: extras.echo(first)?.reasoning_details, ...(!hasReasoning && NO_REASONING) };
}

/**
 * Anthropic caches a request up to each mark, and looks for an earlier request's entry only some twenty blocks back
 * from one. A response with many calls is longer than that, so the end of the previous request is marked too.
 */
function markForCache(messages: LanguageModelV3Prompt): void {
  const newestResponse = messages.findLastIndex(({ role }) => role === "assistant");
  for (const message of [messages[0], messages[newestResponse - 1], messages.at(-1)]) {
    if (message) message.providerOptions = { ...message.providerOptions, ...CACHED };
  }
}

export function modelPrompt(system: string, entries: readonly HistoryEntry[], extras: Extras): LanguageModelV3Prompt {
  const messages: LanguageModelV3Prompt = [{ role: "system", content: system }];
  const firstEntries = new Map<From<"assistant">, HistoryEntry>();
  const usedIds = new Set<string>();
  let response: { step: unknown; said: From<"assistant">; results: From<"tool"> } | undefined;
  for (const entry of entries) {
    const { kind, itemId, text, status, tool, step } = entry.item;
    if (kind === "user_message" || kind === "notice") {
      response = undefined;
      messages.push(userMessage(entry, extras));
      continue;
    }
    if (kind === "reasoning" && extras.reasoning === "none") continue;
    const providerOptions = extras.metadata(entry);
    if (kind !== "tool" && !text.trim() && !providerOptions) continue;
    // An import may have dropped `step`. Words that follow a call then start the next response.
    const followsCall = step === undefined && kind !== "tool" && response?.results.content.length;
    if (!response || response.step !== step || followsCall) {
      response = { step, said: { role: "assistant", content: [] }, results: { role: "tool", content: [] } };
      messages.push(response.said, response.results);
      firstEntries.set(response.said, entry);
    }
    if (kind !== "tool") {
      response.said.content.push({ type: kind === "reasoning" ? "reasoning" : "text", text, providerOptions });
      continue;
    }
    const keepsId = !usedIds.has(itemId) && CALL_IDS[extras.protocol].test(itemId);
    const toolCallId = keepsId ? itemId : `mendcode_${usedIds.size}`;
    usedIds.add(toolCallId);
    const call = { toolCallId, toolName: tool?.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unknown" };
    const output = { type: status === "completed" ? "text" : "error-text", value: text || "(no output)" } as const;
    response.said.content.push({ type: "tool-call", ...call, input: asObject(tool?.input), providerOptions });
    response.results.content.push({ type: "tool-result", ...call, output });
  }
  for (const [said, first] of firstEntries)
    said.providerOptions = { openaiCompatible: reasoningFields(said, first, extras) ?? {} };
  const sent = messages.filter(({ content }) => content.length > 0);
  markForCache(sent);
  return sent;
}
