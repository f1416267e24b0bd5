import { handleHook } from "../core/agents/hook";
import { packInBackground } from "../core/upkeep/auto-pack";
import { processHost } from "./host";
import { readInput } from "./input";
import { writeAll } from "./ui";

const MAX_PAYLOAD_KIB = 64 << 10;

function readPayload(): string {
  return readInput(undefined, MAX_PAYLOAD_KIB, "").toString();
}

/** Prints only what is meant for the agent, which may pass a hook's output to its model. It never fails. */
export async function runHook(agent: string, announcesCalls: boolean, cwd = "."): Promise<void> {
  const print = (output: string) => void writeAll(1, Buffer.from(output));
  const ended = await handleHook(processHost(cwd), agent, readPayload, { announcesCalls, print });
  if (ended) packInBackground(ended);
}
