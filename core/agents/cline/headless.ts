/**
 * `cline --json` cannot continue a conversation, so `send` speaks ACP to it. That mode heeds few of the user's settings
 * by itself. They are passed on here, so that the turn has the model and permissions that Cline's screen would have.
 */
import type { Environment } from "../../../git/base/environment";
import { UserError } from "../../base/errors";
import { type Fields, fieldsOf, nonEmptyStringOf, stringOf } from "../shared/fields";
import type { Headless, HeadlessEvent } from "../shared/headless";
import { readProviders, readSettings } from "./files";
import { outputIn } from "./reader";

/** Without a key in its environment, the ACP mode takes the login of the first of these that has one. */
const LOGINS = ["cline", "cline-pass", "openai-codex"];
const EFFORTS = ["low", "medium", "high", "xhigh"];
/** The kinds of call about which Cline's screen never asks. */
const UNASKED_KINDS = ["read", "search", "fetch"];

function providerIn(env: Environment): { name: string; settings: Fields; isUsable: boolean } {
  const { lastUsedProvider, providers } = readProviders(env);
  const settingsOf = (name: string) => fieldsOf(fieldsOf(fieldsOf(providers)[name]).settings);
  const name = env.CLINE_PROVIDER || (stringOf(lastUsedProvider) ?? "cline");
  const login = LOGINS.find((other) => settingsOf(other).auth ?? settingsOf(other).apiKey);
  return { name, settings: settingsOf(name), isUsable: Boolean(env.CLINE_API_KEY) || name === login };
}

function thinkingFlag(reasoning: unknown): string[] {
  const { enabled, effort } = fieldsOf(reasoning);
  if (enabled === false || effort === "none") return [];
  const level = EFFORTS.find((known) => known === effort) ?? (enabled === true ? "medium" : undefined);
  return level ? ["--thinking", level] : [];
}

const line = (message: object) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;

/** Each method is called once, so its name serves as the request's id. */
const request = (method: string, params: object) => line({ id: method, method, params });

function eventsOf(update: Fields): HeadlessEvent[] {
  const { sessionUpdate: kind, content, toolCallId, title, status, rawInput, rawOutput } = update;
  const id = stringOf(toolCallId) ?? "";
  const text = stringOf(fieldsOf(content).text) ?? "";
  if (kind === "agent_message_chunk") return [{ type: "text", text }];
  if (kind === "agent_thought_chunk") return [{ type: "reasoning", text }];
  if (kind === "tool_call") return [{ type: "call", id, name: stringOf(title)?.split(":")[0] ?? "", input: rawInput }];
  if (kind !== "tool_call_update" || (status !== "completed" && status !== "failed")) return [];
  const output = outputIn(rawOutput);
  return [{ type: "result", id, isError: status === "failed" || output.hasFailed, text: output.text }];
}

function answerToQuestion(id: unknown, { kind, title }: Fields): HeadlessEvent[] {
  const choose = (optionId: string): HeadlessEvent => ({
    type: "answer",
    line: line({ id, result: { outcome: { outcome: "selected", optionId } } }),
  });
  if (UNASKED_KINDS.some((it) => it === kind)) return [choose("allow_once")];
  const text = `Cline's own settings did not allow: ${title}. Without its screen it cannot ask.`;
  return [choose("reject_once"), { type: "notice", text }];
}

export const headless: Headless = {
  takes: /^image\//,
  converses: true,

  check(env) {
    const { name, isUsable } = providerIn(env);
    if (isUsable) return;
    throw new UserError(
      "unsupported",
      `Cline can continue a conversation without its screen only over ACP, where it does not use what it has saved for ${name}.`,
      "Put that provider's key in CLINE_API_KEY, or use `mendcode resume`.",
    );
  },

  start({ args, place: { env } }) {
    const { name, settings } = providerIn(env);
    const { toolAutoApprove, planActMode } = readSettings(env);
    const approvesAll = toolAutoApprove !== false && planActMode !== "plan" && !args.includes("--plan");
    return {
      args: ["--acp", "--auto-approve", String(approvesAll), ...thinkingFlag(settings.reasoning)],
      // In Cline's hub the turn would outlive a cancel, and its hooks would not know that it is ours.
      env: { CLINE_PROVIDER: name, CLINE_SESSION_BACKEND_MODE: "local" },
      input: request("initialize", { protocolVersion: 1, clientCapabilities: {} }),
    };
  },

  reader({ args, texts, files, model: chosen, place: { directory, env } }) {
    let sessionId = args.includes("--id") ? args[args.indexOf("--id") + 1] : undefined;
    let isPrompted = false;
    const model = chosen ?? nonEmptyStringOf(env.CLINE_MODEL) ?? stringOf(providerIn(env).settings.model);

    function requestAfter(answered: unknown): string {
      if (answered === "initialize")
        return request(sessionId ? "session/load" : "session/new", { sessionId, cwd: directory, mcpServers: [] });
      if (model && answered !== "session/set_config_option")
        return request("session/set_config_option", { sessionId, configId: "model", value: model });
      isPrompted = true;
      // The ACP mode drops all but the text of a prompt.
      const text = [...texts, ...files.map(({ path }) => `Attached, for you to read first: ${path}`)].join("\n\n");
      return request("session/prompt", { sessionId, prompt: [{ type: "text", text }] });
    }

    return (value) => {
      const { id, method, params, result, error } = fieldsOf(value);
      // Loading a conversation plays all of it back.
      if (method === "session/update") return isPrompted ? eventsOf(fieldsOf(fieldsOf(params).update)) : [];
      if (method === "session/request_permission") return answerToQuestion(id, fieldsOf(fieldsOf(params).toolCall));
      if (method !== undefined || id === undefined) return [];
      if (error) return [{ type: "ended", outcome: "failed", error: stringOf(fieldsOf(error).message) }];
      const { stopReason, sessionId: named } = fieldsOf(result);
      if (id === "session/prompt")
        return [{ type: "ended", outcome: stopReason === "end_turn" ? "completed" : "interrupted" }];
      sessionId ??= stringOf(named);
      return [{ type: "answer", line: requestAfter(id) }];
    };
  },
};
