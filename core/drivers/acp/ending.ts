/** How an agent's answer to a prompt, or its error, ends a turn. */
import { type AuthMethod, type PromptResponse, RequestError } from "@agentclientprotocol/sdk";
import * as z from "zod/mini";
import { preview } from "../../base/text";
import type { Conversation } from "../../model/conversation";
import type { Outcome, Usage } from "../../model/transcript";

export type Ending = Pick<Conversation, "error"> & { outcome: Outcome; usage?: Usage };

const CUT_SHORT: Record<string, string> = {
  max_tokens: "The model reached its limit of tokens.",
  max_turn_requests: "The agent reached its limit of requests for one turn.",
  refusal: "The model refused to go on.",
};

const tokens = z.catch(z.number(), 0);
/** Not yet a stable part of the protocol. */
const Counted = z.object({
  usage: z.object({ inputTokens: tokens, outputTokens: tokens, cachedReadTokens: tokens, cachedWriteTokens: tokens }),
});

export function failed(code: string, message: string): Ending {
  return { outcome: "failed", error: { code, message } };
}

export function endingOf(response: PromptResponse): Ending {
  const { stopReason } = response;
  const counted = Counted.safeParse(response).data?.usage;
  const usage = counted && {
    input: counted.inputTokens,
    output: counted.outputTokens,
    cacheRead: counted.cachedReadTokens,
    cacheWrite: counted.cachedWriteTokens,
  };
  if (stopReason === "end_turn") return { outcome: "completed", usage };
  if (stopReason === "cancelled") return { outcome: "cancelled", usage };
  return { ...failed(stopReason ?? "agent_failed", CUT_SHORT[stopReason] ?? "The agent stopped."), usage };
}

/**
 * The ending for an agent's error. We never log in for the user, since a login may open a browser or choose who pays.
 */
export function refusalOf(name: string, { code, message, data }: RequestError, logins: readonly AuthMethod[]): Ending {
  const said = preview(data === undefined || data === null ? message : `${message} ${JSON.stringify(data)}`, 600);
  if (code !== RequestError.authRequired().code) return failed("api_error", `${name}: ${said}`);
  const ways = logins.map((login) => (login.description ? `${login.name} (${login.description})` : login.name));
  const offer = ways.length > 0 ? ` It offers: ${ways.join("; ")}.` : "";
  return failed(
    "auth_required",
    `${name} wants a login: ${said}\nLog in with its own command, then send again.${offer}`,
  );
}
