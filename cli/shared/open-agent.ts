/** Gives the terminal to an agent, until it ends. */

import { requireAdapter } from "../../core/agents/registry";
import { UserError } from "../../core/base/errors";
import { signalProcess } from "../../core/base/processes";
import { REOPENER_VARIABLE } from "../../core/base/variables";
import { type ReopenRequest, takeReopenRequest } from "../../core/resume/reopen";
import type { Resumption } from "../../core/resume/resume";
import type { Host, Workspace } from "../../core/store/workspace";
import type { Ui } from "../terminal/ui";

const POLL_MS = 100;

/** Returns the agent's exit status, or the request on which it was ended. */
export async function openAgent(
  { host, repository }: Workspace,
  { argv: [program = "", ...args], directory, env }: Resumption,
  mayReopen: boolean,
): Promise<number | ReopenRequest> {
  const path = Bun.which(program, { PATH: host.env.PATH ?? "" });
  if (!path)
    throw new UserError("not_found", `${program} is not on PATH.`, "Install it, or choose another agent with --agent.");
  // Some agents take their folder from PWD.
  const child = Bun.spawn([path, ...args], {
    cwd: directory,
    env: { ...host.env, ...env, PWD: directory, [REOPENER_VARIABLE]: mayReopen ? String(process.pid) : undefined },
    stdio: ["inherit", "inherit", "inherit"],
  });
  let request: ReopenRequest | undefined;
  const poll = setInterval(() => {
    if (request || !mayReopen) return;
    request = takeReopenRequest(repository, child.pid);
    if (request) child.kill("SIGTERM");
  }, POLL_MS);
  let isStopped = false;
  const forward = (signal: NodeJS.Signals) => {
    // The terminal sends its own Ctrl-C to the agent, which often carries on after it.
    if (signal === "SIGINT") return;
    isStopped = true;
    signalProcess(child.pid, signal);
  };
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  for (const signal of signals) process.on(signal, forward);
  const status = await child.exited;
  clearInterval(poll);
  for (const signal of signals) process.off(signal, forward);
  return request && !isStopped ? request : status;
}

/** The agent's screen will hide what is printed here. If it cannot show the answer itself, the user reads it first. */
export async function showAcrossReopening(ui: Ui, { env }: Host, ready: Resumption, answer: string): Promise<void> {
  const { agent, nativeId, directory, rebuilt } = ready;
  const launcher = await requireAdapter(agent).launcher();
  if (rebuilt && nativeId && launcher.noteOnReopening?.(nativeId, { directory, env }, answer)) return;
  ui.remark(answer);
  prompt("Press Enter to go on.");
}
