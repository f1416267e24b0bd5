/** Writes one running turn's step up to a snapshot, with all that is known now about who made each change. */

import { lstatIfPresent } from "../../git/base/disk";
import { lineage } from "../../git/base/paths";
import { type Change, compareSnapshots, isContent, knownChanges, touchesContent } from "../../git/snapshot/compare";
import type { ScannedSnapshot } from "../../git/snapshot/scan";
import { type Snapshot, sameSnapshot } from "../../git/snapshot/snapshot";
import { SnapshotView } from "../../git/snapshot/view";
import { unlessDamaged } from "../base/errors";
import { type DatedPath, type Mark, type MarkedPath, markChanges, type Worker } from "../model/authorship";
import { mayHaveRun } from "../model/calls";
import type { RunningTurn } from "../model/state";
import { fileTimes, pastWorktree } from "../store/moment";
import { addStep, latestSnapshot, type StepNote } from "../store/steps";
import type { Workspace } from "../store/workspace";
import { followGit } from "./git-in-turn";
import { gitSteps } from "./git-steps";

export interface StepFacts {
  own: Worker;
  rivals: Worker[];
  /** The ids under which the turn's running calls are listed. */
  callIds: string[];
  /** Files outside the worktree that a call which has just ended wrote. */
  outsidePaths?: string[];
  /** Some call that may write is still open, so the marks may have to be revised. */
  isProvisional: boolean;
  /** The turn was cut off at some point since its last step, so nothing that changed is surely its own. */
  cutOff?: boolean;
  /** Write a step even if no file changed, so that a partial undo can find the call. */
  always: boolean;
  foundLate?: ScannedSnapshot["foundLate"];
}

/** Some file systems keep times in whole seconds, which is too coarse to go by. */
function unlessCoarse(at: number | undefined): number | undefined {
  return at === undefined || at % 1000 === 0 ? undefined : at;
}

/** When a path last changed, by the file system's clock. For a deleted path this is its folder's time, which may be later. */
function changeTime(workspace: Workspace, path: string): number | undefined {
  return unlessCoarse(fileTimes(workspace, path).changedAt);
}

/** The common case, in which there is no need to look at the changes. */
function ownsEverything({ own, rivals, isProvisional, cutOff, foundLate }: StepFacts): boolean {
  const isPlainShell = own.calls.some((call) => !call.paths && !call.phase && !isTimed(call));
  const isAlone = rivals.every(({ always, calls }) => always !== "anywhere" && calls.length === 0);
  return (own.always === "anywhere" || isPlainShell) && isAlone && !isProvisional && !cutOff && !foundLate;
}

function isTimed({ announcedAt = 0, startedAt = 0, backgroundSince }: Worker["calls"][number]): boolean {
  return startedAt > announcedAt || backgroundSince !== undefined;
}

type Attribution = Pick<StepNote, "marks" | "evidence">;

function attribute(workspace: Workspace, changes: readonly Change[], facts: StepFacts): Attribution {
  const running = facts.own.calls.filter(mayHaveRun);
  // A tool that writes a file also makes the folders above it.
  const ownFolders = new Set(running.flatMap(({ paths = [] }) => paths.flatMap((path) => [...lineage(path)])));
  const inDoubt = changes.filter((change) => touchesContent(change) || !ownFolders.has(change.path));
  return markPaths(
    workspace,
    inDoubt.map(({ path }) => path),
    facts,
  );
}

/** Whose the changes to these paths are. */
export function markPaths(workspace: Workspace, paths: readonly string[], facts: StepFacts): Attribution {
  const { own, rivals, isProvisional, cutOff, foundLate } = facts;
  const needsTimes = isProvisional || [own, ...rivals].some(({ calls }) => calls.some(isTimed));
  const changed = paths.map((path): DatedPath => {
    if (foundLate?.has(path)) return { path, at: changeTime(workspace, path), isLate: true };
    return { path, at: needsTimes ? changeTime(workspace, path) : undefined };
  });
  const marks = markChanges(changed, own, rivals);
  if (!cutOff) return { marks, evidence: isProvisional && changed.length > 0 ? { changed, own, rivals } : undefined };
  const marked = new Map(marks.map((mark) => [mark.path, mark]));
  return { marks: changed.map(({ path }) => marked.get(path) ?? { path, mark: "unknown" }) };
}

/** Whose a stash is that has just been made. Only a command can make one, and its mark is not revised later. */
function markOfStash(workspace: Workspace, { own, rivals, isProvisional, cutOff }: StepFacts): Mark | undefined {
  const ref = pastWorktree(workspace)
    ? undefined
    : lstatIfPresent(`${workspace.repository.location.commonDir}/refs/stash`);
  const [marked] = markChanges([{ path: ".git", at: unlessCoarse(ref?.ctimeMs) }], own, rivals);
  const isAlone = rivals.every(({ calls }) => calls.length === 0);
  return marked?.mark ?? (isAlone && !isProvisional && !cutOff ? undefined : "unknown");
}

/**
 * The files whose only copy the turn has moved here. A file's new version that was made during the turn, as by
 * `sed … a > /tmp/t` before `mv /tmp/t a`, is not one, unless an uncaptured file has vanished and may have become it.
 */
function movedInDuring(
  workspace: Workspace,
  running: RunningTurn,
  previous: Snapshot,
  snapshot: ScannedSnapshot,
): string[] {
  if (snapshot.movedIn.length === 0) return [];
  const { objects } = workspace.repository;
  const base = SnapshotView.of(objects, running.base);
  const paths = snapshot.movedIn.filter(({ path, id }) => base.entry(path)?.id !== id).map(({ path }) => path);
  // The turn's time is in whole milliseconds, so a file from the same one may be older.
  const isNewVersion = (path: string) =>
    isContent(base.entry(path)) && Math.floor(fileTimes(workspace, path).bornAt ?? 0) > running.at;
  const others = paths.filter((path) => !isNewVersion(path));
  if (others.length === paths.length) return paths;
  const now = new SnapshotView(objects, snapshot);
  const hasVanished = [base, new SnapshotView(objects, previous)].some(
    (it) => knownChanges(it, now).vanished.length > 0,
  );
  return hasVanished ? paths : others;
}

/** Returns the turn's steps, which are the old ones if nothing had to be written, and where git stands now. */
export function takeStep(
  workspace: Workspace,
  running: RunningTurn,
  snapshot: ScannedSnapshot,
  facts: StepFacts,
): Pick<RunningTurn, "steps" | "git"> {
  const { repository } = workspace;
  const { objects } = repository;
  let earlier = running.steps;
  const previous = latestSnapshot(objects, running);
  const isSame = sameSnapshot(previous, snapshot);
  let listed: Change[] | undefined = isSame ? [] : undefined;
  const changes = () =>
    (listed ??= compareSnapshots(new SnapshotView(objects, previous), new SnapshotView(objects, snapshot)));
  const git = running.git && followGit(workspace, running.git, running, changes, () => markOfStash(workspace, facts));
  // A partial clone may lack one of git's trees. The step is then recorded without knowing git's part.
  const share = git?.activity.updates.length
    ? unlessDamaged(() => gitSteps(repository, git, running.base, previous, changes()))
    : undefined;
  if (isSame && !facts.always && !share?.steps.length) return { steps: running.steps, git: git?.progress };

  const named = [...new Set(facts.own.calls.filter(mayHaveRun).flatMap(({ paths }) => paths ?? []))];
  if (share?.cleared) {
    const note = { calls: facts.callIds, named: [], ...attribute(workspace, share.cleared.changes, facts) };
    earlier = addStep(objects, earlier, share.cleared.files.snapshot, note);
  }
  // What git brought gets steps of its own, so that a file can hold both that and the turn's own lines.
  for (const { files, marks, unstashed } of share?.steps ?? []) {
    earlier = addStep(objects, earlier, files.snapshot, { calls: facts.callIds, named: [], marks, unstashed });
    listed = compareSnapshots(files, new SnapshotView(objects, snapshot));
  }

  const { marks, evidence } = ownsEverything(facts)
    ? { marks: [], evidence: undefined }
    : attribute(workspace, changes(), facts);
  const tangled = new Set(share?.tangled).difference(new Set(marks.map(({ path }) => path)));
  const movedIn = movedInDuring(workspace, running, previous, snapshot);
  const writesAnywhere = facts.own.always !== "none" || facts.own.calls.some((it) => !it.paths && mayHaveRun(it));
  const steps = addStep(objects, earlier, snapshot, {
    calls: facts.callIds,
    named,
    marks: [...marks, ...Array.from(tangled, (path): MarkedPath => ({ path, mark: "unknown" }))],
    namedOnly: writesAnywhere ? undefined : true,
    outsidePaths: facts.outsidePaths,
    movedIn: movedIn.length > 0 ? movedIn : undefined,
    evidence,
  });
  return { steps, git: git?.progress };
}
