import { lstatIfPresent } from "../../git/base/disk";
import { lineage, onDisk } from "../../git/base/paths";
import { compareSnapshots, touchesContent } from "../../git/snapshot/compare";
import { takeSnapshot } from "../../git/snapshot/scan";
import { type Snapshot, sameSnapshot } from "../../git/snapshot/snapshot";
import { SnapshotView, snapshotOf } from "../../git/snapshot/view";
import { asUserError, isDiskFull, unlessDamaged } from "../base/errors";
import { logFault } from "../base/faults";
import { snapshotPolicy } from "../config/load";
import { type Claim, joinClaims, markOf, NO_CLAIM } from "../model/authorship";
import type { Activity, Call, RunningTurn } from "../model/state";
import { Journal } from "../store/journal";
import { activeSessionIds, sessionHome } from "../store/local";
import { type StepNote, writeStep } from "../store/steps";
import type { LockedWorkspace } from "../store/workspace";

/** How long after a call its files may still be rewritten for it, by a formatter that runs beside our hook. */
const FORMATTER_WINDOW_MS = 3000;

export interface Observation {
  /** The turn that is signalling, with what it has been doing since its last snapshot. */
  journal?: Journal;
  activity?: Activity;
  /** The turn was cut off at some point since then, so nothing that changed is surely its own. */
  cutOff?: boolean;
  /** Paths that mendcode itself has just written. */
  restored?: readonly string[];
}

/** The turns running in one worktree, during one hold of the lock. */
export class RunningTurns {
  /** Why the latest snapshot failed. */
  failure: string | undefined;
  private readonly opened = new Map<string, Journal | undefined>();
  private taken: { snapshot: Snapshot | undefined } | undefined;

  constructor(readonly workspace: LockedWorkspace) {}

  /** For a turn of another worktree, about which the files here say nothing. */
  static withoutSnapshot(workspace: LockedWorkspace): RunningTurns {
    const runningTurns = new RunningTurns(workspace);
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
  snapshot(): Snapshot | undefined {
    return this.workspace.config.snapshot.enabled ? this.scan() : undefined;
  }

  /** A turn that began with a snapshot ends with one, even if the turn itself has turned snapshots off in the config. */
  snapshotFor({ hasSnapshot }: RunningTurn): Snapshot | undefined {
    return hasSnapshot ? this.scan() : undefined;
  }

  private scan(): Snapshot | undefined {
    const { repository, config, host, lock } = this.workspace;
    try {
      this.taken ??= { snapshot: takeSnapshot(repository, lock, snapshotPolicy(config)) };
    } catch (error) {
      const known = asUserError(error);
      if (!known || isDiskFull(error)) throw error;
      this.failure = `${known.message} ${known.hint}`;
      logFault(repository.cacheDir, host.now(), `No snapshot was taken: ${this.failure}`);
      this.taken = { snapshot: undefined };
    }
    return this.taken.snapshot;
  }

  filesChanged(): void {
    this.taken = undefined;
  }

  /**
   * Gives every running turn a step up to now, saying whose each change was. The other turns' steps are committed
   * here; the signalling turn's newest step is returned, for the event that the caller is about to write.
   */
  observe({ journal, activity, cutOff, restored = [] }: Observation = {}): string | undefined {
    const others = this.journals().filter(({ id }) => id !== journal?.id);
    const sessions = [...others, ...(journal ? [journal] : [])];
    const activityOf = (session: Journal) => (session === journal && activity) || session.state.running?.activity;
    const beingWritten = new Set(
      sessions.flatMap((session) => activityOf(session)?.open ?? []).flatMap(({ paths }) => paths ?? []),
    );
    const turns = sessions.flatMap((session) => {
      const { running } = session.state;
      const doing = activityOf(session);
      if (!running || !doing) return [];
      const calls = [...doing.open, ...this.formatterWrites(doing, beingWritten)];
      return [{ session, running, calls, lead: doing.lead, claim: claimOf(doing, calls) }];
    });
    let own = journal?.state.running?.steps;
    for (const turn of turns) {
      const { session, running, calls, lead, claim } = turn;
      const rivals = joinClaims([
        { ...NO_CLAIM, paths: new Set(restored) },
        ...turns.filter((other) => other !== turn).map((other) => other.claim),
      ]);
      const ids = [...new Set(calls.map((call) => (call.actor && lead) || call.id))];
      const isOwn = session === journal;
      const steps = this.step(running, claim, rivals, ids, {
        cutOff: isOwn && cutOff,
        always: isOwn && !cutOff && ids.length > 0,
      });
      if (isOwn) own = steps;
      else if (steps !== running.steps) {
        session.append({ type: "tool_stepped", at: this.workspace.host.now(), steps, activity: running.activity });
        session.commit(this.workspace);
      }
    }
    return own;
  }

  private step(
    running: RunningTurn,
    own: Claim,
    rivals: Claim,
    calls: string[],
    how: { cutOff?: boolean; always: boolean },
  ): string | undefined {
    const { objects } = this.workspace.repository;
    const snapshot = this.snapshotFor(running);
    if (!snapshot) return running.steps;
    const parent = running.steps ?? running.base;
    const before = snapshotOf(objects, parent);
    const isSame = sameSnapshot(before, snapshot);
    if (isSame && !how.always) return running.steps;
    const marks: StepNote["marks"] = [];
    if (!isSame && (how.cutOff || !own.anywhere || rivals.anywhere || rivals.paths.size > 0)) {
      const ownFolders = new Set([...own.paths].flatMap((path) => [...lineage(path)]));
      for (const change of compareSnapshots(new SnapshotView(objects, before), new SnapshotView(objects, snapshot))) {
        const { path } = change;
        if (!touchesContent(change) && ownFolders.has(path)) continue;
        const mark = markOf(path, own, rivals) ?? (how.cutOff ? "unknown" : undefined);
        if (mark) marks.push({ path, mark });
      }
    }
    return writeStep(objects, parent, this.workspace.host.now(), snapshot, { calls, named: [...own.paths], marks });
  }

  /**
   * The call that ended last still claims the files that it named, if they changed just after its end. A path in
   * `beingWritten` is left to the open call that names it.
   */
  private formatterWrites({ ended }: Activity, beingWritten: ReadonlySet<string>): Call[] {
    if (!ended) return [];
    const paths = ended.call.paths?.filter((path) => {
      if (beingWritten.has(path)) return false;
      const changedAt = lstatIfPresent(onDisk(this.workspace.repository.root, path))?.ctimeMs;
      return changedAt !== undefined && changedAt > ended.at && changedAt < ended.at + FORMATTER_WINDOW_MS;
    });
    return paths?.length ? [{ ...ended.call, paths }] : [];
  }

  /** One damaged session must not stop the others from being recorded. */
  openIfSound(id: string): Journal | undefined {
    return unlessDamaged(() => this.open(id));
  }
}

/** Unless every call is announced before it runs, one may be running at any time. */
function claimOf({ watch }: Activity, calls: readonly Call[]): Claim {
  return {
    paths: new Set(calls.flatMap(({ paths }) => paths ?? [])),
    anywhere: watch !== "calls" || calls.some(({ paths }) => !paths),
  };
}
