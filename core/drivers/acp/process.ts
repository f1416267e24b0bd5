/** An ACP agent's process, as a stream of messages for the SDK. */

import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";
import { isAbsolute, ownPath } from "../../../git/platform/paths";
import { UserError } from "../../base/errors";
import { RECORDING_VARIABLE } from "../../base/variables";
import type { Workspace } from "../../store/workspace";
import { spawnAgent } from "../shared/agent-process";

/** How long the agent has to exit after its input is closed, and again after SIGTERM. */
const GRACE_MS = 1000;

export interface AcpProcess extends AsyncDisposable {
  stream: Stream;
  /** Stops the agent if it is still running, and describes how it ended. */
  stop(): Promise<string>;
}

/** A relative path is refused: it would let whichever project the user is in supply the program. */
export function requireProgram({ host }: Workspace, name: string, program = ""): string {
  const path =
    (isAbsolute(program) || !ownPath(program).includes("/")) && Bun.which(program, { PATH: host.env.PATH ?? "" });
  if (path) return path;
  throw new UserError(
    "not_found",
    `${program} is not on PATH, nor the absolute path of a program.`,
    `Install it, or correct acp.${name} in your user config.`,
  );
}

function isMessage(value: unknown): value is AnyMessage {
  return typeof value === "object" && value !== null && "jsonrpc" in value && ("method" in value || "id" in value);
}

/** The SDK may have closed its end. */
const unlessClosed = (writing: Promise<void>) => writing.catch(() => undefined);

export function startAgent(workspace: Workspace, name: string, [program, ...args]: readonly string[]): AcpProcess {
  const { root } = workspace.repository;
  const path = requireProgram(workspace, name, program);
  // Not the SDK's `ndJsonStream`, which answers each line of a banner or a log with an error.
  const incoming = new TransformStream<AnyMessage, AnyMessage>();
  const writer = incoming.writable.getWriter();
  // Tells the agent's own hooks not to record this turn a second time.
  const env = { ...workspace.host.env, [RECORDING_VARIABLE]: root };
  const agent = spawnAgent([path, ...args], root, env, (value) => {
    if (isMessage(value)) unlessClosed(writer.write(value));
  });
  const exited = agent.exited.finally(() => void unlessClosed(writer.close()));
  const writable = new WritableStream<AnyMessage>({ write: (message) => agent.write(`${JSON.stringify(message)}\n`) });
  const stop = async () => {
    agent.closeInput();
    agent.group.signalAfter(GRACE_MS, "SIGTERM");
    agent.group.signalAfter(2 * GRACE_MS, "SIGKILL");
    const { description } = await exited;
    agent.group.cancelSignals();
    return description;
  };
  return {
    stream: { readable: incoming.readable, writable },
    stop,
    [Symbol.asyncDispose]: async () => void (await stop()),
  };
}
