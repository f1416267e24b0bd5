/** The hook's side. It is all that most hooks load, so it imports nothing else until it has to. */
import { type Connection, connectTo, readStartOfInput } from "../../git/platform/sockets";
import { type Attempt, type Done, type HookOptions, type Report, type Request, residentName } from "./protocol";

/** Longer than the resident takes for another hook, and not much longer than a hook takes alone. */
const READY_WITHIN_MS = 50;
const LOOK_EVERY_MS = 500;

/** How far a hook has come that has to do its work itself. */
export interface Unfinished {
  is: "unfinished";
  /** What has been read of standard input. */
  input: ReturnType<typeof readStartOfInput>;
  /** Those of a resident that has died. */
  attempts: Attempt[];
}

/** An agent's shell may be in any folder of the worktree. */
function connectAbove(cwd: string): Connection | undefined {
  for (let end = cwd.length; end > 0; end = cwd.lastIndexOf("/", end - 1)) {
    const connection = connectTo(residentName(cwd.slice(0, end)));
    if (connection) return connection;
  }
  return undefined;
}

/** It may hold the repository's lock, and a kill at any moment loses nothing. */
async function killIfStopped(pid: number): Promise<void> {
  const { platform } = await import("../../git/platform/current");
  if (platform.processes.inspect(pid)?.isStopped) platform.signalProcess(pid, "SIGKILL");
}

export async function handOver(options: HookOptions): Promise<Done | Unfinished> {
  const unfinished: Unfinished = { is: "unfinished", input: readStartOfInput(), attempts: [] };
  using resident = unfinished.input.isAll ? connectAbove(process.cwd()) : undefined;
  if (!resident || typeof resident.receive<Report>(READY_WITHIN_MS) === "string") return unfinished;
  const request: Request = { options, payload: new TextDecoder().decode(unfinished.input.bytes) };
  if (!resident.send(request)) return unfinished;
  for (;;) {
    const report = resident.receive<Report>(LOOK_EVERY_MS);
    if (report === "closed") return unfinished;
    if (report === "silent") await killIfStopped(resident.peer);
    else if (report.is === "committing") unfinished.attempts.push(report.attempt);
    else if (report.is === "done") return report;
  }
}
