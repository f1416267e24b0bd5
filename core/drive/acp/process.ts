/** An ACP agent's process for one turn. */
import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";
import { RECORDING_VARIABLE } from "../../agents/hook";
import { preview } from "../../model/transcript";
import { drain } from "../../record/drain";
import type { Workspace } from "../../workspace";
import { jsonLines } from "../headless/process";
import { signalProcess } from "../orphans";

/** How long it has for each way of being asked to leave. */
const LEAVING_MS = 1000;
const KEPT_STDERR = 4000;

export interface AgentProcess extends AsyncDisposable {
  stream: Stream;
  /** Ends it, if it is still there, and says how it went. */
  stop(): Promise<string>;
}

/** A relative path is not taken: it would let whichever project the user is in supply the program. */
export function findProgram({ host }: Workspace, program: string): string | null {
  return /^[^/]+\//.test(program) ? null : Bun.which(program, { PATH: host.env.PATH ?? "" });
}

function isMessage(value: unknown): value is AnyMessage {
  return typeof value === "object" && value !== null && "jsonrpc" in value && ("method" in value || "id" in value);
}

export function startAgent(workspace: Workspace, [program = "", ...args]: readonly string[]): AgentProcess {
  const { root } = workspace.repository;
  // In a group of its own, so that Ctrl-C reaches it once, through us. Its own hooks must leave the recording to us.
  const child = Bun.spawn([findProgram(workspace, program) ?? program, ...args], {
    cwd: root,
    env: { ...workspace.host.env, PWD: root, [RECORDING_VARIABLE]: root },
    stdio: ["pipe", "pipe", "pipe"],
    detached: true,
  });
  // Not the SDK's `ndJsonStream`, which answers each line of a banner or a log with an error.
  const incoming = new TransformStream<AnyMessage, AnyMessage>();
  const writer = incoming.writable.getWriter();
  /** Either side may have gone. The agent's exit says why. */
  const ifOpen = (action: () => unknown) => Promise.try(action).catch(() => undefined);
  const takeOutput = jsonLines((value) => isMessage(value) && ifOpen(() => writer.write(value)));
  let stderr = "";
  const drained = drain(child, [child.stdout, child.stderr], (chunk, position) => {
    if (position === 0) takeOutput(chunk);
    else stderr = (stderr + Buffer.from(chunk)).slice(-KEPT_STDERR);
  }).then(() => void ifOpen(() => writer.close()));
  const writable = new WritableStream<AnyMessage>({
    write(message) {
      ifOpen(() => Promise.all([child.stdin.write(`${JSON.stringify(message)}\n`), child.stdin.flush()]));
    },
  });
  const stop = async () => {
    ifOpen(() => child.stdin.end());
    const timers = (["SIGTERM", "SIGKILL"] as const).map((signal, at) =>
      setTimeout(() => signalProcess(-child.pid, signal), (at + 1) * LEAVING_MS),
    );
    await drained;
    timers.forEach(clearTimeout);
    const exit = child.signalCode ? `was ended by ${child.signalCode}` : `exited with status ${child.exitCode}`;
    const said = preview(Bun.stripANSI(stderr).trimEnd().split("\n").slice(-4).join(" "), 600);
    return said ? `${exit}: ${said}` : `${exit}.`;
  };
  return {
    stream: { readable: incoming.readable, writable },
    stop,
    [Symbol.asyncDispose]: async () => void (await stop()),
  };
}
