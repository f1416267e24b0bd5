/** Works out what each commit holds: HEAD, with just the chosen turns' own changes. Nothing here writes. */
import type { Version, Versions } from "../../git/merge/versions";
import { type Change, reversed } from "../../git/snapshot/compare";
import { sameEntry } from "../../git/snapshot/view";
import type { PathStanding, TurnChange } from "../changes/committed";
import type { TurnRecord } from "../model/state";

export interface PlannedCommit {
  /** Oldest first. */
  turns: TurnRecord[];
  /** From the commit before. */
  changes: Change[];
}

/** A change that cannot be made without others that are not committed. */
export class Inseparable extends Error {
  constructor(
    readonly change: TurnChange,
    /** The session's own turns that it needs, oldest first. Empty if it needs someone else's change. */
    readonly needs: TurnRecord[],
  ) {
    super(`turn ${change.turn.number} cannot be separated in ${change.path}`);
  }
}

/** One path, as the commits so far leave it. */
class PathPlan {
  version: Version;
  private waiting: TurnChange[];

  constructor(
    private readonly versions: Versions,
    private readonly standing: PathStanding,
  ) {
    this.version = standing.head;
    this.waiting = standing.changes.filter((change) => change.standing === "pending");
  }

  /** Makes these turns' changes, and returns the turns that it has taken. */
  take(turns: ReadonlySet<TurnRecord>, takesReverts: boolean): TurnRecord[] {
    const before = this.version;
    const taken = this.waiting.filter(({ turn }) => turns.has(turn));
    for (const change of taken) {
      const result = this.after(this.version, [change]);
      if (!result) throw new Inseparable(change, this.needsOf(change, before, taken));
      this.version = result.version;
    }
    this.waiting = this.waiting.filter(({ turn }) => !turns.has(turn));
    const [oldest] = taken;
    const reverts = oldest && takesReverts ? this.takeReverts(oldest.turn.number, before) : [];
    return [...taken, ...reverts].map(({ turn }) => turn);
  }

  /** What a later review has dropped from these changes is never committed. */
  private takeReverts(after: number, before: Version): TurnChange[] {
    const { versions } = this;
    // Not only the pending ones: HEAD seems to have one that drops what HEAD never had.
    const later = this.standing.changes.filter(({ turn }) => turn.kind === "revert" && turn.number > after);
    return later.filter((change) => {
      const alone = versions.merged(before, change);
      if (alone && !sameEntry(alone.version, before)) return false;
      const applies = versions.has(this.version, reversed(change));
      const result = applies ? this.after(this.version, [change]) : versions.merged(this.version, change);
      if (!result || sameEntry(result.version, this.version)) return false;
      this.version = result.version;
      return true;
    });
  }

  private after(start: Version, changes: readonly TurnChange[]): { version: Version } | undefined {
    let result: { version: Version } | undefined = { version: start };
    for (const change of changes) {
      if (result && !this.versions.has(result.version, change))
        result = this.versions.changed(result.version, change, this.guideFor(change));
    }
    return result;
  }

  /** A version that has both this change's lines and those that were committed ahead of it. */
  private guideFor({ turn }: TurnChange): Version {
    const { changes, onDisk } = this.standing;
    return changes.find((it) => it.turn.number > turn.number && it.standing === "committed")?.to ?? onDisk;
  }

  /** The fewest of the turns that were left out with which the change can be made. */
  private needsOf(change: TurnChange, start: Version, taken: readonly TurnChange[]): TurnRecord[] {
    const upToIt = this.waiting.slice(0, this.waiting.indexOf(change) + 1);
    const isEnough = (added: readonly TurnChange[]) => {
      const changes = upToIt.filter((it) => taken.includes(it) || added.includes(it));
      return this.after(start, changes) !== undefined;
    };
    const leftOut = upToIt.filter((it) => !taken.includes(it));
    if (!isEnough(leftOut)) return [];
    let needed = leftOut;
    for (const candidate of leftOut) {
      const fewer = needed.filter((it) => it !== candidate);
      if (isEnough(fewer)) needed = fewer;
    }
    return [...new Set(needed.map(({ turn }) => turn))];
  }
}

function planned(
  versions: Versions,
  paths: ReadonlyMap<string, PathStanding>,
  groups: readonly (readonly TurnRecord[])[],
  takesReverts: boolean,
): PlannedCommit[] {
  const plans = Array.from(paths, ([path, standing]) => [path, new PathPlan(versions, standing)] as const);
  return groups.flatMap((group) => {
    const chosen = new Set(group);
    const turns = new Set<TurnRecord>();
    const changes: Change[] = [];
    for (const [path, plan] of plans) {
      const from = plan.version;
      const taken = plan.take(chosen, takesReverts);
      if (sameEntry(from, plan.version)) continue;
      for (const turn of taken) turns.add(turn);
      changes.push({ path, from, to: plan.version });
    }
    return changes.length > 0 ? { turns: [...turns].sort((a, b) => a.number - b.number), changes } : [];
  });
}

/** A commit for each group of turns that changes something. Throws `Inseparable`. */
export function planCommits(
  versions: Versions,
  paths: ReadonlyMap<string, PathStanding>,
  groups: readonly (readonly TurnRecord[])[],
): PlannedCommit[] {
  try {
    return planned(versions, paths, groups, true);
  } catch (error) {
    if (!(error instanceof Inseparable)) throw error;
    // A turn may have built on lines before they were dropped.
    return planned(versions, paths, groups, false);
  }
}
