/** One turn with an ACP agent, from the start of its process to its end. */

import {
  type AuthMethod,
  type ClientConnection,
  type ClientContext,
  client,
  methods,
  PROTOCOL_VERSION,
  RequestError,
} from "@agentclientprotocol/sdk";
import { asUserError } from "../../base/errors";
import type { Conversation } from "../../model/conversation";
import { NO_USAGE } from "../../model/transcript";
import type { DrivenTurn } from "../shared/driver";
import { type Ending, endingOf, failed, refusalOf } from "./ending";
import { AcpMemory } from "./memory";
import { type AcpProcess, startAgent } from "./process";
import { promptBlocks } from "./prompt";
import { answerPermission, readFile, writeFile } from "./requests";
import { openAgentSession, selectModel } from "./session";
import { Updates } from "./updates";

/** Long enough for a launcher such as npx to fetch the agent first. */
const START_SECONDS = 120;
/** How long an agent has to answer a cancel. */
const GRACE_MS = 3000;
/**
 * Some agents go on replaying a session after they have said that it is loaded. The replay counts as over after this
 * much silence.
 */
const REPLAY_QUIET_MS = 200;

export class AcpConversation {
  private readonly updates: Updates;
  /**
   * The id of the agent's session, set when the prompt goes out. Updates before that replay earlier turns, and are
   * ignored.
   */
  private prompted: string | undefined;
  private heardAt = 0;
  private logins: AuthMethod[] = [];
  private model: string | undefined;
  /** Closes the connection if the agent takes too long to start, or later to answer a cancel. */
  private deadline: Timer | undefined;
  private isTooSlow = false;
  private asking: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly name: string,
    private readonly turn: DrivenTurn,
  ) {
    this.updates = new Updates(turn);
  }

  async run(command: readonly string[]): Promise<Conversation & Ending> {
    const { turn, updates } = this;
    updates.checkpoint();
    await using child = startAgent(turn.workspace, this.name, command);
    const connection = this.connect(child);
    this.deadline = setTimeout(() => {
      this.isTooSlow = true;
      connection.close();
    }, START_SECONDS * 1000);
    const cancel = () => {
      const sessionId = this.prompted;
      if (sessionId) connection.agent.notify(methods.agent.session.cancel, { sessionId }).catch(() => undefined);
      clearTimeout(this.deadline);
      this.deadline = setTimeout(() => connection.close(), sessionId ? GRACE_MS : 0);
    };
    turn.signal.addEventListener("abort", cancel);
    try {
      const ending = await this.converse(connection.agent).catch((error) => this.explain(error, connection, child));
      return { ...updates.conversation(), ...ending, usage: ending.usage ?? NO_USAGE, model: this.model };
    } finally {
      turn.signal.removeEventListener("abort", cancel);
      clearTimeout(this.deadline);
      connection.close();
    }
  }

  private connect({ stream }: AcpProcess): ClientConnection {
    const { turn, updates } = this;
    const { session, fs } = methods.client;
    return client({ name: "mendcode" })
      .onNotification(session.update, ({ params }) => {
        this.heardAt = performance.now();
        if (params.sessionId === this.prompted && !turn.signal.aborted) updates.take(params.update);
      })
      .onRequest(session.requestPermission, ({ params }) => {
        // The user can answer only one question at a time.
        const answer = this.asking.then(() => answerPermission(turn, updates, params));
        this.asking = answer.catch(() => undefined);
        return answer;
      })
      .onRequest(fs.readTextFile, ({ params }) => readFile(turn, params))
      .onRequest(fs.writeTextFile, ({ params }) => writeFile(turn, this.updates, params))
      .connect(stream);
  }

  private async converse(agent: ClientContext): Promise<Ending> {
    const { name, turn, updates } = this;
    const { workspace, signal } = turn;
    const { protocolVersion, agentCapabilities, authMethods } = await agent.request(methods.agent.initialize, {
      protocolVersion: PROTOCOL_VERSION,
      // We answer requests to read files, but do not announce that. Gemini CLI would take "not found" for a fault, and
      // could then create no file.
      clientCapabilities: { fs: { writeTextFile: true } },
    });
    if (protocolVersion !== PROTOCOL_VERSION)
      return failed("unsupported", `${name} speaks version ${protocolVersion} of ACP, not ${PROTOCOL_VERSION}.`);
    this.logins = authMethods ?? [];
    const memory = new AcpMemory(workspace, turn.session, name);
    const opened = await openAgentSession(
      agent,
      agentCapabilities ?? {},
      workspace.repository.root,
      memory.exactSession(),
    );
    const { sessionId, how } = opened;
    this.heardAt = performance.now();
    this.model = await selectModel(agent, opened, turn.model);
    if (turn.model && !this.model)
      turn.report({ type: "notice", text: `${name} offers no choice of model, so it does not use ${turn.model}.` });
    const giveUpAt = performance.now() + GRACE_MS;
    while (how === "loaded" && performance.now() < Math.min(this.heardAt + REPLAY_QUIET_MS, giveUpAt))
      await Bun.sleep(20);
    if (signal.aborted) return { outcome: "cancelled" };

    const preface = [how === "new" && memory.digest(), turn.context].filter(Boolean).join("\n");
    const prompt = promptBlocks(turn, preface, agentCapabilities?.promptCapabilities);
    memory.forget();
    clearTimeout(this.deadline);
    this.prompted = sessionId;
    const ending = endingOf(await agent.request(methods.agent.session.prompt, { sessionId, prompt }));
    // The SDK may settle a request before it has handed over the updates that came just ahead of the answer.
    await Bun.sleep(0);
    // An agent may drop a prompt that failed, or that was cancelled before it had begun on it.
    if (ending.outcome === "completed" || (ending.outcome === "cancelled" && updates.hasAnswered))
      await memory.remember(sessionId);
    return ending;
  }

  private async explain(error: unknown, connection: ClientConnection, child: AcpProcess): Promise<Ending> {
    const { name } = this;
    const known = asUserError(error);
    if (known) return failed(known.code, known.message);
    if (this.isTooSlow)
      return failed(
        "timeout",
        `${name} did not start a session in ${START_SECONDS} seconds. Does its command speak ACP?`,
      );
    if (error instanceof RequestError) return refusalOf(name, error, this.logins);
    if (!connection.signal.aborted) throw error;
    return failed("agent_failed", `${name} ${await child.stop()}`);
  }
}
