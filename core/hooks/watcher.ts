/**
 * Watches the worktree while a permission question is open, for agents that signal nothing when it is answered.
 *
 *     question ── edit ── quiet moment, step ── 2 s more of quiet ── step: "no call had started at that moment"
 *
 * The first step keeps the user's version of the file, and the second says that it was theirs. It is quiet while the
 * agent has started no process and the same calls are open: a command would be a process, and so would the hook that
 * follows any call. Every step is an ordinary commit or an entry in the spool, so the watcher can be killed at any time.
 *
 * A command that needed no permission may have run already, with its end held back until the answer. So where several
 * calls are open, the watcher also notes when each command had no process. The agent's log later shows which it was.
 */

import { writeFileSync } from "node:fs";
import { lstatIfPresent, readIfPresent, removeIfPresent } from "../../git/base/disk";
import { giveToFolderOwner } from "../../git/base/ownership";
import { RepositoryAside } from "../../git/snapshot/aside";
import { statCacheFile } from "../../git/snapshot/scan";
import { mayHaveChanged } from "../../git/snapshot/staleness";
import { findAdapter } from "../agents/registry";
import type { RunQuery } from "../agents/shared/adapter";
import { messageOf } from "../base/errors";
import { logFault } from "../base/faults";
import { hasStartedProcessSince, mayBeAlive, type Owner, ownerOf } from "../base/processes";
import type { Call } from "../model/calls";
import { isAbandoned } from "../query/activity";
import { openWorkspace } from "../record/lock";
import { Journal } from "../store/journal";
import { agentBinding, bindingKey, sessionHome } from "../store/local";
import { pastWorktree } from "../store/moment";
import type { Asker } from "../store/questions";
import { hasSpool, newestEntry, spooledConversation, spoolFolder } from "../store/spool";
import type { Host, Workspace } from "../store/workspace";
import type { Sighting } from "./event";
import { knowsConversation } from "./hook-workspace";
import { reportSighting } from "./wait";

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
  /** The turn's newest step, or its newest files in the spool. */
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

interface OpenTurn extends Pick<RunQuery, "log" | "cursor">, Pick<Wait, "steps"> {
  open: Call[];
}

function boundSession({ repository }: Workspace, { agent, nativeId }: Asker): string | undefined {
  return agentBinding.read(repository, bindingKey(repository, agent, nativeId))?.session;
}

/** The spool is ahead of history, where it knows the conversation. */
function readOpenTurn(workspace: Workspace, asker: Asker): OpenTurn | undefined {
  const { repository } = workspace;
  const spooled = spooledConversation(repository, asker.agent, asker.nativeId);
  const spooledFiles = pastWorktree({ repository, past: newestEntry(repository)?.moment })?.snapshot?.files;
  if (spooled) return { open: spooled.openCalls, log: spooled.log, steps: spooledFiles };
  const journal = Journal.open(repository, boundSession(workspace, asker) ?? "");
  const running = journal?.state.running;
  if (!journal || !running || isAbandoned(journal)) return undefined;
  const log = sessionHome.read(repository, journal.id)?.log;
  return { open: running.activity.open, log, cursor: journal.state.cursor, steps: spooledFiles ?? running.steps };
}

/** Undefined once the turn is over. */
function readWait(workspace: Workspace, asker: Asker): Wait | undefined {
  const turn = readOpenTurn(workspace, asker);
  if (!turn) return undefined;
  const { open, log, cursor, steps } = turn;
  const query = { moment: "open", log, cursor } as const;
  const unstarted = open
    .filter(({ paths }) => paths?.length !== 0)
    .map((call) => ({ call, run: findAdapter(asker.agent)?.runOf?.(call, query) }))
    .filter(({ run }) => !run || run.phase === "waiting");
  return {
    calls: unstarted.map(({ call }) => call),
    isLogged: unstarted.every(({ run }) => run),
    siblings: open.length > 1 ? open.filter(({ isCommand }) => isCommand) : [],
    steps,
  };
}

function isQuiet(agent: Owner, calls: readonly Call[]): boolean {
  // Any other tool, such as an MCP server's, can run for long with nothing to show for it.
  const wouldShow = calls.every(({ isCommand, paths }) => isCommand || paths);
  return wouldShow && !hasStartedProcessSince(agent, Math.min(...calls.map(({ announcedAt = 0 }) => announcedAt)));
}

/** Since the newest scan, which has its stat cache in the spool while there is one. */
function mayHaveChangedSinceScan({ repository }: Workspace): boolean {
  const aside = hasSpool(repository) ? new RepositoryAside(repository, spoolFolder(repository)) : undefined;
  return mayHaveChanged(aside && lstatIfPresent(statCacheFile(aside)) ? aside : repository);
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function watch(workspace: Workspace, asker: Asker, agent: Owner, isWanted: () => boolean): Promise<void> {
  const { host, repository } = workspace;
  const report = (sighting: Sighting) => reportSighting(workspace, { kind: "wait", ...asker, sighting });
  const began = performance.now();
  const first = readWait(workspace, asker);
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
    const wait = readWait(workspace, asker);
    const ids = wait?.calls.map(({ id }) => id) ?? [];
    if (!wait || !ids.some((id) => asked.has(id))) return;

    const idle = wait.siblings.filter((call) => (call.idleAt?.length ?? 0) < IDLE_NOTES && isQuiet(agent, [call]));
    const idleIds = idle.map(({ id }) => id);
    if (idleIds.length > 0 && isWanted()) await report({ of: "idle_calls", ids: idleIds, at: host.now() });

    const hasChanged = mayHaveChangedSinceScan(workspace);
    if (!hasChanged && wait.steps === settled) continue;
    if (!wait.isLogged && !isQuiet(agent, wait.calls)) {
      quiet = undefined;
      continue;
    }
    if (!Bun.deepEquals(quiet?.ids, ids)) quiet = undefined;
    // Taking the lock would make the repository's folders again, if they have just been deleted.
    if (!isWanted()) return;
    if (quiet && performance.now() - quiet.since >= QUIET_MS) {
      await report({ of: "files", waitingAt: quiet.at, ids });
      if (!hasChanged && wait.steps === quiet.steps) settled = readWait(workspace, asker)?.steps;
      quiet = undefined;
    } else {
      quiet ??= { at: host.now(), since: performance.now(), ids, steps: wait.steps };
      if (hasChanged) await report({ of: "files" });
    }
  }
}

/** Returns once the question is answered, the agent or the repository is gone, or a newer watcher has taken over. */
export async function watchWait(host: Host, asker: Asker, agentPid: number): Promise<void> {
  const agent = ownerOf(agentPid);
  if (!agent) return;
  const workspace = await openWorkspace(host);
  const { cacheDir } = workspace.repository;
  if (!knowsConversation(workspace, asker.agent, asker.nativeId)) return;
  const pidFile = `${cacheDir}/watcher-${bindingKey(workspace.repository, asker.agent, asker.nativeId)}`;
  writeFileSync(pidFile, String(process.pid));
  giveToFolderOwner(pidFile);
  const isNewest = () => readIfPresent(pidFile)?.toString() === String(process.pid);
  try {
    await watch(workspace, asker, agent, () => isNewest() && mayBeAlive(agent));
  } catch (error) {
    if (isNewest()) logFault(cacheDir, host.now(), `watching a permission question: ${messageOf(error)}`);
  } finally {
    if (isNewest()) removeIfPresent(pidFile);
  }
}
