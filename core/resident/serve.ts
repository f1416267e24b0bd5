/** The resident's side. No hook needs anything that it keeps, so on any doubt it just ends. */
import { lstatIfPresent, removeIfPresent } from "../../git/base/disk";
import { platform } from "../../git/platform/current";
import type { FolderEvents, Situation } from "../../git/platform/interface";
import { type Connection, listenAs } from "../../git/platform/sockets";
import { asChildOf } from "../base/processes";
import { type Attempt, type Done, type Report, type Request, residentName } from "./protocol";

const IDLE_MS = 10 * 60_000;
/** If hooks come but none has been served for this long, it makes way for a resident that suits them. */
const USELESS_MS = 60_000;
/** After this long without a hook, the memory and the open files of the last ones are given back. */
const SETTLE_MS = 500;
const COLLECT_ABOVE_BYTES = 60e6;
const MAX_RESIDENT_BYTES = 80e6;
/** A hook sends its request as soon as it is told to. One that does not is stopped, and must not hold up the others. */
const REQUEST_WITHIN_MS = 50;

/** Does a hook's work in the worktree at `root`. Undefined if it has done nothing, and leaves that to the hook. */
export type Work = (
  root: string,
  request: Request,
  committing: (attempt: Attempt) => void,
) => Promise<Done | undefined>;

/** Undefined if the hook's folder cannot be entered, as when it has just been deleted. */
function inPlaceOf({ cwd, variables, parent }: Situation): Disposable | undefined {
  try {
    process.chdir(cwd);
  } catch {
    return undefined;
  }
  Object.assign(process.env, variables);
  const stack = new DisposableStack();
  stack.use(asChildOf(parent));
  stack.defer(() => {
    // A folder that is in use cannot be unmounted.
    process.chdir("/");
    for (const name of Object.keys(variables)) delete process.env[name];
  });
  return stack;
}

/** Unless it is served, the hook does its work itself. One in a sandbox must not get more done than it could there. */
async function answer(
  connection: Connection,
  root: string,
  powers: string,
  work: Work,
): Promise<"served" | "declined" | "unsuited"> {
  using hook = connection;
  const report = (message: Report) => hook.send(message);
  const situation = report({ is: "ready" }) ? platform.situationOf?.(hook.peer) : undefined;
  const request = hook.receive<Request>(REQUEST_WITHIN_MS);
  if (typeof request === "string" || !situation) return "declined";
  if (situation.powers !== powers) return "unsuited";
  using place = inPlaceOf(situation);
  const done = place && (await work(root, request, (attempt) => report({ is: "committing", attempt })));
  return done && report(done) ? "served" : "declined";
}

/** Returns a test of whether the lease or the program has changed, or the worktree has gone. */
function watchForEnd(events: FolderEvents, root: string, lease: string): () => boolean {
  const watches = [events.watchPlace(root), events.watchFile(lease), events.watchFile(process.execPath)];
  return () => watches.includes(undefined) || events.take().length > 0 || !lstatIfPresent(lease);
}

/** Lets ended children be reaped, and collected files be closed. */
function turnEventLoop(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

export async function serveHooks(root: string, lease: string, work: Work): Promise<void> {
  using events = platform.folderEvents?.open();
  const powers = platform.situationOf?.(process.pid)?.powers;
  const listener = events && powers ? listenAs(residentName(root)) : undefined;
  if (!events || !powers || !listener) return;
  const isOver = watchForEnd(events, root, lease);
  let isSettled = true;
  let servedAt = performance.now();
  const idleFor = () => performance.now() - servedAt;
  while (idleFor() < IDLE_MS && !isOver()) {
    const connection = listener.accept();
    if (connection) {
      const outcome = await answer(connection, root, powers, work);
      if (outcome === "served") servedAt = performance.now();
      else if (outcome === "unsuited" && idleFor() > USELESS_MS) break;
      isSettled = false;
      if (process.memoryUsage.rss() > COLLECT_ABOVE_BYTES) Bun.gc(true);
    } else if (isSettled) listener.wait(Math.ceil(Math.max(0, IDLE_MS - idleFor())), events.fd);
    else if (!listener.wait(SETTLE_MS, events.fd)) {
      Bun.gc(true);
      isSettled = true;
    }
    await turnEventLoop();
    if (isSettled && process.memoryUsage.rss() > MAX_RESIDENT_BYTES) break;
  }
  // The next hook may then start another at once.
  removeIfPresent(lease);
}
