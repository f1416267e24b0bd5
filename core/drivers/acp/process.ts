/** An ACP agent's process, as a stream of messages for the SDK. */
import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";
import { UserError } from "../../base/errors";
import { RECORDING_VARIABLE } from "../../base/variables";
import type { Workspace } from "../../store/workspace";
import { spawnAgent } from "../shared/agent-process";

/** How long it has for each way of being asked to leave. */
const LEAVING_MS = 1000;

export interface AcpProcess extends AsyncDisposable {
  stream: Stream;
  /** Ends it, if it is still there, and says how it went. */
  stop(): Promise<string>;
}

/** A relative path is not taken: it would let whichever project the user is in supply the program. */
export function requireProgram({ host }: Workspace, name: string, program = ""): string {
  const path = !/^[^/]+\//.test(program) && Bun.which(program, { PATH: host.env.PATH ?? "" });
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
  // Its own hooks must leave the recording to us.
  const env = { ...workspace.host.env, [RECORDING_VARIABLE]: root };
  const agent = spawnAgent([path, ...args], root, env, (value) => {
    if (isMessage(value)) unlessClosed(writer.write(value));
  });
  const exited = agent.exited.finally(() => void unlessClosed(writer.close()));
  const writable = new WritableStream<AnyMessage>({ write: (message) => agent.write(`${JSON.stringify(message)}\n`) });
  const stop = async () => {
    agent.closeInput();
    const timers = (["SIGTERM", "SIGKILL"] as const).map((signal, at) =>
      setTimeout(() => agent.signalGroup(signal), (at + 1) * LEAVING_MS),
    );
    const { description } = await exited;
    timers.forEach(clearTimeout);
    return description;
  };
  return {
    stream: { readable: incoming.readable, writable },
    stop,
    [Symbol.asyncDispose]: async () => void (await stop()),
  };
}
