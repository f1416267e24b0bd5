import { readFileSync } from "node:fs";
import { handleHook } from "../core/agents/hook";
import { packInBackground } from "../core/upkeep/auto-pack";
import { processHost } from "./host";

/** Prints nothing, since an agent may pass a hook's output to its model, and never fails. */
export async function runHook(agent: string, announcesCalls: boolean, cwd = "."): Promise<void> {
  const ended = await handleHook(processHost(cwd), agent, () => readFileSync(0, "utf8"), { announcesCalls });
  if (ended) packInBackground(ended);
}
