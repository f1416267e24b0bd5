import type { HookSession } from "../agents/hooks";
import type { Sandbox } from "../sandbox";
import { until } from "./recording";

/** Waits until `sessions`, which repairs nothing, lists the newest session with these fields. Returns that session. */
export async function boardShows(repo: Sandbox, wanted: object) {
  let [session] = repo.json("sessions").sessions;
  await until(
    () => {
      [session] = repo.json("sessions").sessions;
      return session !== undefined && Bun.deepMatch(wanted, session);
    },
    () => `${JSON.stringify(wanted)} in ${JSON.stringify(session)}`,
  );
  return session;
}

export const IDLE = { state: "idle", running: false };
export const waitingFor = (kind: string, more: object = {}) => ({ state: "waiting", waitingFor: { kind, ...more } });
export const workingWith = (name: string) => ({ state: "working", tool: { name } });

/**
 * The life of a command that needs permission: the session waits, and after `approve` works for as long as the command
 * runs. `command` is a `gate`, which is left open at the end.
 */
export async function expectWaitThenWork(repo: Sandbox, command, tool: string, wait: object, approve: () => unknown) {
  const asked = await boardShows(repo, wait);
  if (asked.waitingFor.mayBeAnswered) throw new Error(`The wait is in doubt: ${JSON.stringify(asked)}`);
  // Long enough to tell the command's start from its announcement, and for a passing state to have passed.
  await Bun.sleep(1100);
  const [still] = repo.json("sessions").sessions;
  if (!Bun.deepMatch(wait, still)) throw new Error(`The wait has ended without an answer: ${JSON.stringify(still)}`);
  await approve();
  await command.reached();
  const working = await boardShows(repo, workingWith(tool));
  if (working.tool.since < asked.waitingFor.since + 1000)
    throw new Error(`The tool's age includes the wait: ${JSON.stringify([asked.waitingFor, working.tool])}`);
  command.open();
}

/** Announces a command and asks about it. Returns the function that ends the call. */
export function askPermission(agent: HookSession, command: string): () => void {
  const end = agent.startCall("Bash", { command });
  agent.send("PermissionRequest", { tool_name: "Bash", tool_input: { command } });
  return end;
}
