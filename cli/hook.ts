import { readFileSync } from "node:fs";
import { handleHook } from "../core/agents/hook";
import { packInBackground } from "../core/upkeep/auto-pack";
import { processHost } from "./host";
import { writeAll } from "./ui";

/** Prints only what is meant for the agent, which may pass a hook's output to its model. It never fails. */
export async function runHook(agent: string, announcesCalls: boolean, cwd = "."): Promise<void> {
  const print = (output: string) => void writeAll(1, Buffer.from(output));
  const ended = await handleHook(processHost(cwd), agent, () => readFileSync(0, "utf8"), { announcesCalls, print });
  if (ended) packInBackground(ended);
}
