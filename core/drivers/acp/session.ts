/** Opening an agent's own session, and choosing its model. */
import {
  type AgentCapabilities,
  type ClientContext,
  type LoadSessionResponse,
  methods,
  RequestError,
} from "@agentclientprotocol/sdk";
import * as z from "zod/mini";
import { nameUpToFive, UserError } from "../../base/errors";

const { session } = methods.agent;

/** How agents offered models before the protocol had config options. */
const OlderModels = z.object({ models: z.object({ currentModelId: z.string() }) });

export interface OpenedSession extends LoadSessionResponse {
  sessionId: string;
  how: "new" | "resumed" | "loaded";
}

/** Continues `known` if the agent can, and otherwise starts a session. */
export async function openAgentSession(
  agent: ClientContext,
  { sessionCapabilities, loadSession }: AgentCapabilities,
  cwd: string,
  known: string | undefined,
): Promise<OpenedSession> {
  const place = { cwd, mcpServers: [] };
  try {
    const again = known && { ...place, sessionId: known };
    if (again && sessionCapabilities?.resume)
      return { ...(await agent.request(session.resume, again)), sessionId: known, how: "resumed" };
    if (again && loadSession) return { ...(await agent.request(session.load, again)), sessionId: known, how: "loaded" };
  } catch (error) {
    // The agent has probably lost the session. If the cause is another, starting a new session fails too.
    if (!(error instanceof RequestError)) throw error;
  }
  return { ...(await agent.request(session.new, place)), how: "new" };
}

/** Returns the model in use. Undefined if the agent offers no choice of models. */
export async function selectModel(
  agent: ClientContext,
  opened: OpenedSession,
  wanted: string | undefined,
): Promise<string | undefined> {
  const { sessionId, configOptions } = opened;
  const option = configOptions?.find(({ category, id }) => category === "model" || id === "model");
  if (option?.type !== "select") {
    const current = OlderModels.safeParse(opened).data?.models.currentModelId;
    if (current && wanted && wanted !== current)
      await agent.request("session/set_model", { sessionId, modelId: wanted });
    return current && (wanted ?? current);
  }
  if (wanted === undefined || wanted === option.currentValue) return option.currentValue;
  const offered = option.options.flatMap((it) => ("group" in it ? it.options : [it]));
  const { value } = offered.find(({ value }) => value === wanted) ?? offered.find(({ name }) => name === wanted) ?? {};
  if (value === undefined) {
    const names = nameUpToFive(offered.map((it) => it.value));
    throw new UserError("invalid_input", `The agent has no model "${wanted}". It has: ${names}.`, "Check --model.");
  }
  await agent.request(session.setConfigOption, { sessionId, configId: option.id, value });
  return value;
}
