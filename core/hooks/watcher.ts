/**
 * Watches the worktree while a permission question is open, for agents that signal nothing when it is answered.
 *
 *     question ── edit ── quiet moment, step ── 2 s more of quiet ── step: "no call had started at that moment"
 *
 * The first step keeps the user's version of the file, and the second says that it was theirs. It is quiet while the
 * agent has started no process and the same calls are open: a command would be a process, and so would the hook that
 * follows any call. Every step is an ordinary commit under the lock, so the watcher can be killed at any time.
 *
 * A command that needed no permission may have run already, with its end held back until the answer. So where several
 * calls are open, the watcher also notes when each command had no process. The agent's log later shows which it was.
 */
import { writeFileSync } from "node:fs";
import { readIfPresent, removeIfPresent } from "../../git/base/disk";
import { mayHaveChanged } from "../../git/snapshot/staleness";
import { findAdapter } from "../agents/registry";
import { messageOf } from "../base/errors";
import { logFault } from "../base/faults";
import { hasStartedProcessSince, mayBeAlive, type Owner, ownerOf } from "../base/processes";
import type { Call } from "../model/calls";
import { isAbandoned } from "../query/activity";
import { openWorkspace } from "../record/lock";
import { Journal } from "../store/journal";
import { sessionHome } from "../store/local";
import type { Host, Workspace } from "../store/workspace";
import { noteIdleCalls, observeWait } from "./wait";

const LONGEST_WATCH_MS = 4 * 3600_000;
/** From a tool's end to the start of our hook took up to 480 ms, on a busy machine. */
const QUIET_MS = 2000;
/** More than one, since the first may come just before the command starts. */
const IDLE_NOTES = 3;

/** How long to sleep after a look that used `cpuMs`: at most 3% of a core at first, and 0.5% after ten minutes. */
export function pauseAfter(cpuMs: number, waitedMs: number): number {
  const slowdown = 1 + Math.min(waitedMs / 120_000, 5);
  return Math.max(200, cpuMs * 33) * slowdown;
}

interface Wait {
  /** The open calls that may write, and of which the agent's log shows neither a start nor a denial. */
  calls: Call[];
  /** The log shows that all of them are waiting. */
  isLogged: boolean;
  /** The open commands that may end unseen behind another call's question. */
  siblings: Call[];
  /** The turn's newest step. */
  steps: string | undefined;
}

/** A moment at which the calls seemed to be waiting. It counts once they still do after `QUIET_MS`. */
interface QuietMoment {
  at: number;
  /** The same moment, on a clock that is never set. */
  since: number;
  ids: string[];
  steps: string | undefined;
}

/** Undefined once the turn is over. */
function readWait({ repository }: Workspace, session: string): Wait | undefined {
  const journal = Journal.open(repository, session);
  const running = journal?.state.running;
  if (!journal || !running || isAbandoned(journal)) return undefined;
  const query = {
    moment: "open",
    log: sessionHome.read(repository, session)?.log,
    cursor: journal.state.cursor,
  } as const;
  const { open } = running.activity;
  const unstarted = open
    .filter(({ paths }) => paths?.length !== 0)
    .map((call) => ({ call, run: findAdapter(running.agent)?.runOf?.(call, query) }))
    .filter(({ run }) => !run || run.phase === "waiting");
  return {
    calls: unstarted.map(({ call }) => call),
    isLogged: unstarted.every(({ run }) => run),
    siblings: open.length > 1 ? open.filter(({ isCommand }) => isCommand) : [],
    steps: running.steps,
  };
}

function isQuiet(agent: Owner, calls: readonly Call[]): boolean {
  // Any other tool, such as an MCP server's, can run for long with nothing to show for it.
  const wouldShow = calls.every(({ isCommand, paths }) => isCommand || paths);
  return wouldShow && !hasStartedProcessSince(agent, Math.min(...calls.map(({ announcedAt = 0 }) => announcedAt)));
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function watch(workspace: Workspace, session: string, agent: Owner, isWanted: () => boolean): Promise<void> {
  const { host, repository } = workspace;
  const began = performance.now();
  const first = readWait(workspace, session);
  const asked = new Set(first?.calls.map(({ id }) => id));
  /** The newest step of which nothing is left to say. */
  let settled = first?.steps;
  let quiet: QuietMoment | undefined;
  let cpuBefore = cpuMs();

  while (performance.now() - began < LONGEST_WATCH_MS) {
    const cpuUsed = cpuMs() - cpuBefore;
    cpuBefore += cpuUsed;
    await Bun.sleep(pauseAfter(cpuUsed, performance.now() - began));
    if (!isWanted()) return;
    repository.refresh();
    const wait = readWait(workspace, session);
    const ids = wait?.calls.map(({ id }) => id) ?? [];
    if (!wait || !ids.some((id) => asked.has(id))) return;

    const idle = wait.siblings.filter((call) => (call.idleAt?.length ?? 0) < IDLE_NOTES && isQuiet(agent, [call]));
    const idleIds = idle.map(({ id }) => id);
    if (idleIds.length > 0 && isWanted()) noteIdleCalls(workspace, session, idleIds, host.now());

    const hasChanged = mayHaveChanged(repository);
    if (!hasChanged && wait.steps === settled) continue;
    if (!wait.isLogged && !isQuiet(agent, wait.calls)) {
      quiet = undefined;
      continue;
    }
    if (!Bun.deepEquals(quiet?.ids, ids)) quiet = undefined;
    // Taking the lock would make the repository's folders again, if they have just been deleted.
    if (!isWanted()) return;
    if (quiet && performance.now() - quiet.since >= QUIET_MS) {
      observeWait(workspace, session, quiet.at, ids);
      if (!hasChanged && wait.steps === quiet.steps) settled = readWait(workspace, session)?.steps;
      quiet = undefined;
    } else {
      quiet ??= { at: host.now(), since: performance.now(), ids, steps: wait.steps };
      if (hasChanged) observeWait(workspace, session);
    }
  }
}

/** Returns once the question is answered, the agent or the repository is gone, or a newer watcher has taken over. */
export async function watchWait(host: Host, session: string, agentPid: number): Promise<void> {
  const agent = ownerOf(agentPid);
  if (!agent) return;
  const workspace = await openWorkspace(host);
  const { cacheDir } = workspace.repository;
  if (!Journal.open(workspace.repository, session)) return;
  const pidFile = `${cacheDir}/watcher-${session}`;
  writeFileSync(pidFile, String(process.pid));
  const isNewest = () => readIfPresent(pidFile)?.toString() === String(process.pid);
  try {
    await watch(workspace, session, agent, () => isNewest() && mayBeAlive(agent));
  } catch (error) {
    if (isNewest()) logFault(cacheDir, host.now(), `watching a permission question: ${messageOf(error)}`);
  } finally {
    if (isNewest()) removeIfPresent(pidFile);
  }
}
