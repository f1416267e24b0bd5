/** An agent's process for one turn. It reads text on its stdin, and answers in lines of JSON. */
import type { Environment } from "../../../git/base/environment";
import { drain } from "../../base/drain";
import { signalProcess } from "../../base/processes";
import { preview } from "../../base/text";

const KEPT_STDERR = 4000;

export interface AgentExit {
  code: number | null;
  wasSignalled: boolean;
  /** To follow the agent's name: how it ended, and its last words on stderr. */
  description: string;
}

export interface AgentProcess {
  readonly isListening: boolean;
  write(text: string): void;
  closeInput(): void;
  signalGroup(signal: NodeJS.Signals): void;
  /** Settles once all of its output has been taken. */
  exited: Promise<AgentExit>;
}

/** Lines that are no JSON are passed over: a wrapper script or an extension may print anything. */
function jsonLines(take: (value: unknown) => void): (chunk: Uint8Array) => void {
  const decoder = new TextDecoder();
  let pending = "";
  return (chunk) => {
    const [rest = "", ...lines] = decoder.decode(chunk, { stream: true }).split("\n");
    pending += rest;
    for (const next of lines) {
      for (const value of Bun.JSONL.parseChunk(pending).values) take(value);
      pending = next;
    }
  };
}

export function spawnAgent(
  argv: string[],
  cwd: string,
  env: Environment,
  take: (value: unknown) => void,
): AgentProcess {
  // In a group of its own, so that Ctrl-C reaches it once, through us. Some agents take their folder from PWD.
  const child = Bun.spawn(argv, { cwd, env: { ...env, PWD: cwd }, stdio: ["pipe", "pipe", "pipe"], detached: true });
  let isListening = true;
  /** An agent that has gone reads nothing, and its exit says why. */
  const tell = (action: () => unknown) => isListening && Promise.try(action).catch(() => undefined);
  const takeOutput = jsonLines(take);
  let stderr = "";
  const drained = drain(child, [child.stdout, child.stderr], (chunk, position) => {
    if (position === 0) takeOutput(chunk);
    else stderr = (stderr + Buffer.from(chunk)).slice(-KEPT_STDERR);
  });
  return {
    get isListening() {
      return isListening;
    },
    write: (text) => void tell(() => Promise.all([child.stdin.write(text), child.stdin.flush()])),
    closeInput() {
      tell(() => child.stdin.end());
      isListening = false;
    },
    signalGroup: (signal) => signalProcess(-child.pid, signal),
    exited: drained.then(() => {
      const { exitCode: code, signalCode } = child;
      const exit = signalCode ? `was ended by ${signalCode}` : `exited with status ${code}`;
      const said = preview(Bun.stripANSI(stderr).trimEnd().split("\n").slice(-4).join(" "), 600);
      return { code, wasSignalled: signalCode !== null, description: said ? `${exit}: ${said}` : `${exit}.` };
    }),
  };
}
