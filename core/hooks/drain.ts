/**
 * Records the spool, each event as of its own moment. That is done before any other write: by a child of the command
 * that gets the lock next, or by the process that the first hook left waiting for it.
 */
import { lstatIfPresent } from "../../git/base/disk";
import { isDiskFull } from "../../git/base/errors";
import type { Location } from "../../git/base/location";
import { discover } from "../../git/repository/discovery";
import { RepositoryLock, tryLockJob } from "../../git/repository/lock";
import { Repository } from "../../git/repository/repository";
import { logsAsOf } from "../agents/shared/log-lines";
import { messageOf } from "../base/errors";
import { logFault } from "../base/faults";
import { loadConfig } from "../config/load";
import { beginWriting, endWriting } from "../record/lock";
import { catchUpOnProtected } from "../record/protect";
import { RunningTurns } from "../record/running-turns";
import {
  closeSpool,
  hasSpool,
  type Progress,
  readEntry,
  readProgress,
  type SpoolEntry,
  writeProgress,
} from "../store/spool";
import { type Host, type LockedWorkspace, siblingWorkspace, type Workspace } from "../store/workspace";
import { deliver } from "./deliver";
import { type Receipt, receiptOf, unpackEvent } from "./event";
import { recordEnd } from "./manual";
import { recordSighting } from "./wait";

const POLL_MS = 50;
/** A hook holds the job's lock for an instant, to see whether anyone has it. */
const VACANCY_WAIT_MS = 500;

function receiptFor(repository: Repository, { entry, commits }: Progress): Receipt {
  const noted = [...commits];
  // A spooled hook has had its answer.
  const earlier = commits.map((commit) => ({ commit, told: {} }));
  return receiptOf(earlier, ({ commit }) => {
    noted.push(commit);
    writeProgress(repository, { entry, commits: noted });
  });
}

async function recordEntry(
  holder: LockedWorkspace,
  { worktree, event: packed, moment }: SpoolEntry,
  receipt: Receipt,
): Promise<void> {
  const { repository } = holder;
  const host = { ...holder.host, now: () => moment.at };
  let writer: LockedWorkspace = { ...holder, host, past: moment };
  if (worktree.key !== repository.worktreeKey) {
    const location = lstatIfPresent(worktree.root) && discover(worktree.root, host.env);
    if (location?.commonDir !== repository.location.commonDir)
      throw new Error(`${worktree.root} is no worktree any more`);
    writer = await siblingWorkspace(writer, location);
  }
  using _logs = logsAsOf(moment.logSizes);
  const event = unpackEvent(packed);
  if (event.kind === "signal") await deliver(writer, event, receipt);
  else if (event.kind === "wait") recordSighting(writer, event, receipt);
  else recordEnd(writer, event);
}

/** An event that cannot be recorded is a fault, as it would have been in its hook. Only a full disk is waited out. */
async function drain(holder: LockedWorkspace): Promise<void> {
  const { repository, host } = holder;
  let progress = readProgress(repository);
  while (!closeSpool(repository, progress.entry - 1)) {
    try {
      const entry = readEntry(repository, progress.entry);
      if (entry) await recordEntry(holder, entry, receiptFor(repository, progress));
    } catch (error) {
      if (isDiskFull(error)) throw error;
      logFault(repository.cacheDir, host.now(), `A hook that had waited for the lock: ${messageOf(error)}`);
    }
    progress = { entry: progress.entry + 1, commits: [] };
    writeProgress(repository, progress);
  }
  catchUpOnProtected(new RunningTurns(holder));
}

async function open(host: Host, location: Location): Promise<Workspace> {
  const repository = new Repository(location, host.env);
  return { host, repository, ...(await loadConfig(repository)) };
}

/** For the child of a command that holds the lock, and shares it as standard input. */
export async function drainForParent(host: Host, location: Location): Promise<void> {
  const workspace = await open(host, location);
  await drain({ ...workspace, lock: new RepositoryLock(workspace.repository, 0) });
}

/** Waits for the lock for as long as there is a spool. One process at a time does so. */
export async function drainWhenFree(host: Host, location: Location): Promise<void> {
  const repository = new Repository(location, host.env);
  try {
    // A hook that begins a new spool just before this process gives up the job starts no other, so it looks again.
    while (hasSpool(repository)) {
      using job = tryLockJob(repository, "drain", VACANCY_WAIT_MS);
      if (!job) return;
      for (; hasSpool(repository); await Bun.sleep(POLL_MS)) {
        using lock = RepositoryLock.within(repository, 0);
        if (!lock) continue;
        const writer = beginWriting(await open(host, location), lock);
        await drain(writer);
        endWriting(writer);
      }
    }
  } catch (error) {
    if (hasSpool(repository))
      logFault(repository.cacheDir, host.now(), `Hooks are still waiting to be recorded: ${messageOf(error)}`);
  }
}
