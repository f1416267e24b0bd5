/** An agent's process for one turn. It reads text on its stdin, and answers in lines of JSON. */

import type { Environment } from "../../../git/base/environment";
import { platform } from "../../../git/platform/current";
import { drain } from "../../base/drain";
import { ProcessGroup } from "../../base/stop-processes";
import { preview } from "../../base/text";

const KEPT_STDERR = 4000;

export interface AgentExit {
  code: number | null;
  wasSignalled: boolean;
  /** How the agent ended, with the end of its stderr, worded to follow its name: "exited with status 1: no key". */
  description: string;
}

export interface AgentProcess {
  readonly isListening: boolean;
  write(text: string): void;
  closeInput(): void;
  /** The agent and its children. */
  group: ProcessGroup;
  /** Resolves once the agent has exited and all of its output has been read. */
  exited: Promise<AgentExit>;
}

/** Lines that are not JSON are ignored: a wrapper script or an extension may print anything. */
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
  const child = Bun.spawn(argv, {
    cwd,
    env: { ...env, PWD: cwd },
    stdio: ["pipe", "pipe", "pipe"],
    ...platform.inOwnGroup,
  });
  const group = new ProcessGroup(child.pid);
  let isListening = true;
  // Writing to an agent that has exited fails. That is ignored, since `exited` reports the cause.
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
    group,
    exited: drained.then(() => {
      const { exitCode: code, signalCode } = child;
      const exit = signalCode ? `was ended by ${signalCode}` : `exited with status ${code}`;
      const said = preview(Bun.stripANSI(stderr).trimEnd().split("\n").slice(-4).join(" "), 600);
      return { code, wasSignalled: signalCode !== null, description: said ? `${exit}: ${said}` : `${exit}.` };
    }),
  };
}
