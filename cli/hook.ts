import { readFileSync } from "node:fs";
import { handleHook } from "../core/agents/hook";
import { processHost } from "./host";

/** Prints nothing, since an agent may pass a hook's output to its model, and never fails. */
export async function runHook(agent: string, announcesCalls: boolean, cwd = "."): Promise<void> {
  await handleHook(processHost(cwd), agent, () => readFileSync(0, "utf8"), { announcesCalls });
}
