/** Leaves an event in the spool, with the facts of its moment, when the lock cannot be had in time. */
import { startInBackground } from "../../git/base/background";
import { discover } from "../../git/repository/discovery";
import { isJobRunning } from "../../git/repository/lock";
import { makeDesk, shelveStatCaches } from "../../git/snapshot/aside";
import { unlessDamaged, unlessUserError } from "../base/errors";
import { captureAgents, captureWorktree } from "../record/capture-moment";
import { pastWorktree } from "../store/moment";
import { DraftEntry, readEntry, type SpooledConversation } from "../store/spool";
import { siblingWorkspace, type Workspace } from "../store/workspace";
import { type HookEvent, packEvent } from "./event";

export interface Spooling {
  event: HookEvent;
  /** The worktrees besides the workspace's that the event may concern. */
  roots?: readonly string[];
  /** Brings what the spool knows of its conversations up to this event. */
  update?(conversations: readonly SpooledConversation[]): SpooledConversation[];
}

async function workspacesAt(workspace: Workspace, roots: readonly string[]): Promise<Workspace[]> {
  const { repository, host } = workspace;
  const found = new Map([[repository.root, workspace]]);
  for (const root of roots) {
    const location = found.has(root) ? undefined : unlessUserError(() => discover(root, host.env));
    if (location?.commonDir === repository.location.commonDir && !found.has(location.root))
      found.set(location.root, await siblingWorkspace(workspace, location));
  }
  return [...found.values()];
}

/**
 * An entry's snapshots must be no older than those of the entry before. So if another hook adds one during the scan,
 * the scan is repeated. If that happens twice, the second of them was scanned while this hook was running, and will do.
 */
function tryToAdd(workspace: Workspace, all: readonly Workspace[], spooling: Spooling, losses: number): boolean {
  const { repository, host } = workspace;
  using draft = new DraftEntry(repository);
  try {
    const previous = unlessDamaged(() => readEntry(repository, draft.follows));
    const known = previous?.conversations ?? [];
    const conversations = spooling.update?.(known) ?? known;
    const at = host.now();
    makeDesk(repository, draft.desk);
    const worktrees = all.map((each) => {
      const recent = losses >= 2 ? pastWorktree({ ...each, past: previous?.moment }) : undefined;
      return recent ?? captureWorktree(each, draft.desk, previous?.moment);
    });
    const entry = {
      worktree: { key: repository.worktreeKey, root: repository.root },
      event: packEvent(spooling.event),
      moment: { at, ...captureAgents(all, conversations), worktrees },
      conversations,
    };
    return draft.add(entry, () => shelveStatCaches(draft.desk));
  } catch (error) {
    if (draft.isOrphaned()) return false;
    throw error;
  }
}

/** Starts a process that records the spool as soon as the lock is free, unless one is waiting already. */
export function startDrain({ repository, host }: Workspace): void {
  if (isJobRunning(repository, "drain")) return;
  startInBackground([process.execPath, "hook", "--await-lock", JSON.stringify(repository.location)], {
    cwd: "/",
    env: host.env,
  });
}

export async function spoolEvent(workspace: Workspace, spooling: Spooling): Promise<void> {
  const all = await workspacesAt(workspace, spooling.roots ?? []);
  for (let losses = 0; !tryToAdd(workspace, all, spooling, losses); ) losses++;
  startDrain(workspace);
}
