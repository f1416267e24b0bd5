/** Puts files back as they were after or before a turn, whoever has changed them since. That is itself a turn. */

import { isWithin } from "../../git/base/paths";
import { DAY_MS } from "../../git/base/time";
import { Inventory } from "../../git/protect/inventory";
import type { Repository } from "../../git/repository/repository";
import type { Plan } from "../../git/restore/plan";
import { isContent, knownChanges } from "../../git/snapshot/compare";
import { SnapshotView, sameEntry } from "../../git/snapshot/view";
import { namePaths, UserError } from "../base/errors";
import { joinChangeSets } from "../changes/turn-changes";
import { lastCommitOf, type TurnRecord } from "../model/state";
import { requireIdle } from "../record/abandoned";
import { observe } from "../record/observe";
import { writeSession } from "../record/open-session";
import { protectFiles } from "../record/protect";
import { findTurn } from "../store/find-turn";
import { type ProtectedStep, readRecords } from "../store/protected-changes";
import { requireShown } from "../store/shown";
import { readPrompt } from "../store/turn-commit";
import type { Workspace } from "../store/workspace";
import { moveAsTurn, requireSnapshot, type TurnRequest } from "./move-as-turn";
import { playedBack, withProtected } from "./protected-moves";
import type { Report } from "./report";
import { protectedAmong } from "./revert";

export interface RestoreOptions {
  session?: string;
  turn: string;
  before?: boolean;
  /** Relative to the worktree's root. A folder stands for all that is in it. */
  paths: readonly string[];
  /** Also overwrite a database that seems to be open. */
  force?: boolean;
  dryRun?: boolean;
}

/** All that has happened to this worktree's protected files since, oldest first, as if one hand had done it. */
function protectedStepsSince(repository: Repository, target: TurnRecord, isBefore: boolean): ProtectedStep[] {
  const since = isBefore ? target.at : target.endedAt;
  return readRecords(repository)
    .flatMap(({ turn, steps }) => {
      if (turn?.turnId === target.turnId) return isBefore ? steps : [];
      return steps.filter(({ at }) => at > since);
    })
    .filter(({ worktree }) => worktree === repository.worktreeKey)
    .map((step) => ({ ...step, marks: [] }))
    .sort((a, b) => a.at - b.at);
}

/** Whether every change to the protected files since this turn is on record here. */
function isFollowedSince({ repository, config, host }: Workspace, turn: TurnRecord): boolean {
  const since = Inventory.read(repository)?.heading.since;
  return since !== undefined && since <= turn.endedAt && turn.at > host.now() - config.protect.days * DAY_MS;
}

export function restorePaths(workspace: Workspace, options: RestoreOptions): Report & { turn: number } {
  const { repository } = workspace;
  const { paths, before = false, dryRun } = options;
  return writeSession(workspace, options.session, (journal, runningTurns) => {
    requireIdle(runningTurns, journal);
    requireShown(repository, journal.state);
    const target = findTurn(journal, options.turn);
    const when = `${before ? "before" : "after"} turn ${target.number}`;
    if (!target.spans[0].hasSnapshot)
      throw new UserError("invalid_input", `Turn ${target.number} has no snapshot.`, "Name a turn that has one.");
    const snapshot = requireSnapshot(runningTurns);
    observe(runningTurns);
    protectFiles(runningTurns, snapshot);
    const now = new SnapshotView(repository.objects, snapshot);
    const then = SnapshotView.of(repository.objects, before ? target.spans[0].base : lastCommitOf(target));
    const overlaps = ({ path }: { path: string }) => paths.some((it) => isWithin(path, it) || isWithin(it, path));
    const changes = knownChanges(now, then).changes.filter(({ path }) => paths.some((it) => isWithin(path, it)));

    const isFollowed = isFollowedSince(workspace, target);
    const items = (isFollowed && Inventory.read(repository)?.items()) || new Map<string, never>();
    const isChosen = protectedAmong(paths);
    const played = playedBack(isFollowed ? protectedStepsSince(repository, target, before) : []);
    const steps = played.steps.map((step) => step.filter(({ path }) => isChosen(path)));
    const moved = new Set(steps.flat().map(({ path }) => path));
    const isProtected = (path: string) => moved.has(path) || (items.has(path) && !items.get(path)?.isClosed);
    const skipped = Array.from(new Map([...now.uncaptured, ...then.uncaptured]), ([path, reason]) => ({ path, reason }))
      .filter(overlaps)
      .filter(({ path }) => !isProtected(path));
    const unknown = paths.find(
      (path) =>
        path &&
        ![now, then].some((it) => it.entry(path)) &&
        !skipped.some(({ path: it }) => isWithin(path, it)) &&
        !isProtected(path),
    );
    if (unknown) {
      const hint = "Check the path; it is relative to the current folder.";
      throw new UserError("not_found", `${unknown} is not there now, and was not ${when}.`, hint);
    }
    const captured = { ...joinChangeSets([]), changes, skipped, leftBehind: skipped.map(({ path }) => path) };
    const again = `mendcode restore ${target.number}${before ? " --before" : ""} -- PATH`;
    const protection = { ignored: true, onConflict: options.force ? "force" : undefined } as const;
    const changeSet = withProtected(workspace, captured, { ...played, steps, again }, protection);
    const check = ({ writes }: Plan) => {
      if (writes.length > 0) return;
      const left = changeSet.skipped.map(({ path }) => path);
      const why = left.length > 0 ? `There is no copy of ${namePaths(left)} from then.` : "The files are as they were.";
      const hint = changeSet.notes[0] ?? "`mendcode timeline` lists the turns, and `mendcode recover` the copies.";
      throw new UserError("not_found", `There is nothing to restore from ${when}. ${why}`, hint);
    };
    const prompt = `Restore ${namePaths(paths.map((path) => path || "."))} as ${when}`;
    const request: TurnRequest = { kind: "revert", prompt, reason: `restore as ${when}`, changeSet, journal, check };
    const turn = journal.state.nextNumber;
    const recorded = SnapshotView.of(repository.objects, journal.state.tip ?? lastCommitOf(target));
    const edited = changes.filter(({ path, from }) => isContent(from) && !sameEntry(from, recorded.entry(path)));
    if (edited.length > 0)
      changeSet.notes.push(
        `This overwrites your edits to ${namePaths(edited.map(({ path }) => path))} since the last turn.`,
      );
    return {
      ...moveAsTurn(runningTurns, request, { dryRun, onConflict: "force" }),
      session: journal.id,
      turns: [target],
      turn,
      prompt: readPrompt(journal, target),
      canRedo: journal.state.redo.length > 0,
    };
  });
}
