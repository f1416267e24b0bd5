import { isDiskFull } from "../../git/base/errors";
import type { Trust } from "../../git/snapshot/policy";
import type { ScannedSnapshot } from "../../git/snapshot/scan";
import { takeSnapshot } from "../../git/snapshot/scan";
import type { Snapshot } from "../../git/snapshot/snapshot";
import { asUserError, unlessDamaged } from "../base/errors";
import { logFault } from "../base/faults";
import { snapshotPolicy } from "../config/load";
import type { RunningTurn } from "../model/state";
import { Journal } from "../store/journal";
import { activeSessionIds, sessionHome } from "../store/local";
import type { Moment } from "../store/moment";
import type { LockedWorkspace } from "../store/workspace";
import { ensureIdentity } from "../store/worktree-identity";
import { overtakingMoment, pastSnapshot } from "./past-snapshot";

/** The turns running in one worktree, during one hold of the lock. */
export class RunningTurns {
  /** Why the latest snapshot failed. */
  failure: string | undefined;
  /** The snapshot along with which the protected files were last scanned. */
  protectedAlong: Snapshot | undefined;
  private readonly opened = new Map<string, Journal | undefined>();
  private isElsewhere = false;
  private taken: { snapshot: ScannedSnapshot | undefined; trust?: Trust } | undefined;

  /** The moment of the spooled event that is being recorded, if one is. */
  readonly spooledAt: Moment | undefined;
  readonly workspace: LockedWorkspace;

  constructor(workspace: LockedWorkspace) {
    // A copy, since `look` may give it a past.
    this.workspace = { ...workspace };
    this.spooledAt = workspace.past;
  }

  /** For a turn of another worktree, about which the files here say nothing. */
  static withoutSnapshot(workspace: LockedWorkspace): RunningTurns {
    const runningTurns = new RunningTurns(workspace);
    runningTurns.isElsewhere = true;
    runningTurns.taken = { snapshot: undefined };
    return runningTurns;
  }

  /** One object per session, so that every step of an operation sees the events staged before it. */
  open(id: string): Journal | undefined {
    if (!this.opened.has(id)) this.opened.set(id, Journal.open(this.workspace.repository, id));
    return this.opened.get(id);
  }

  journals(): Journal[] {
    const { repository } = this.workspace;
    return activeSessionIds(repository).flatMap((id) => {
      const journal = this.openIfSound(id);
      return journal?.state.running && sessionHome.read(repository, id)?.worktree === repository.worktreeKey
        ? [journal]
        : [];
    });
  }

  /** The files as they are now. Undefined if snapshots are off or this one failed: a failed one is never stored. */
  snapshot(trust?: Trust): ScannedSnapshot | undefined {
    return this.workspace.config.snapshot.enabled ? this.scan(trust) : undefined;
  }

  /** A turn that began with a snapshot ends with one, even if the turn itself has turned snapshots off in the config. */
  snapshotFor({ hasSnapshot }: RunningTurn, trust?: Trust): ScannedSnapshot | undefined {
    return hasSnapshot ? this.scan(trust) : undefined;
  }

  private scan(trust?: Trust): ScannedSnapshot | undefined {
    const { repository, host } = this.workspace;
    if (this.taken?.snapshot?.isByWatcher && !Bun.deepEquals(trust, this.taken.trust)) this.taken = undefined;
    try {
      this.taken ??= { snapshot: this.look(trust), trust };
    } catch (error) {
      const known = asUserError(error);
      if (!known || isDiskFull(error)) throw error;
      this.failure = `${known.message} ${known.hint}`.trim();
      logFault(repository.cacheDir, host.now(), `No snapshot was taken: ${this.failure}`);
      this.taken = { snapshot: undefined };
    }
    return this.taken.snapshot;
  }

  private look(trust: Trust | undefined): ScannedSnapshot | undefined {
    const { workspace } = this;
    if (workspace.past) return pastSnapshot(workspace);
    const policy = { ...snapshotPolicy(workspace.config), trust };
    const snapshot = takeSnapshot(workspace.repository, workspace.lock, policy);
    workspace.past = overtakingMoment(workspace);
    return workspace.past ? pastSnapshot(workspace) : snapshot;
  }

  /** The identity of this worktree. Undefined when the turns at hand ran in another. */
  identity(): string | undefined {
    return this.isElsewhere ? undefined : ensureIdentity(this.workspace);
  }

  filesChanged(): void {
    this.taken = undefined;
  }

  /** One damaged session must not stop the others from being recorded. */
  openIfSound(id: string): Journal | undefined {
    return unlessDamaged(() => this.open(id));
  }
}
