import { handleHook } from "../../core/hooks/hook";
import { packInBackground } from "../../core/upkeep/auto-pack";
import { processHost } from "../framework/host";
import { readInput } from "../terminal/input";
import { writeAll } from "../terminal/ui";

const MAX_PAYLOAD_KIB = 64 << 10;

function readPayload(): string {
  return readInput(undefined, MAX_PAYLOAD_KIB, "").toString();
}

/** In a process of its own, so that it behaves exactly as when typed in a shell. Hints for the shell are left out. */
function run(argv: readonly string[], cwd: string): string {
  const { stdout, stderr, success } = Bun.spawnSync([process.execPath, ...argv], {
    cwd,
    env: { ...process.env, NO_COLOR: "1" },
    stdin: "ignore",
  });
  return `${stdout}${success ? "" : stderr}`.trimEnd();
}

/** Prints only what is meant for the agent, which may pass a hook's output to its model. It never fails. */
export async function runHook(agent: string, announcesCalls: boolean, cwd = "."): Promise<void> {
  const print = (output: string) => void writeAll(1, Buffer.from(output));
  const ended = await handleHook(processHost(cwd), { agent, announcesCalls, readPayload, print, run });
  if (ended) packInBackground(ended);
}
