/** All that taking turns back changes: the captured files, and the protected ones. */
import { isContent } from "../../git/snapshot/compare";
import { protectedStepsIn } from "../changes/protected";
import { type ChangeSet, joinChangeSets, type Selection, turnChangeSet } from "../changes/turn-changes";
import type { TurnRecord } from "../model/state";
import type { ProtectedStep } from "../store/protected-changes";
import type { Workspace } from "../store/workspace";
import type { MoveOptions } from "./move-files";
import { type ProtectedRequest, planProtectedMove, playedBack, withProtected } from "./protected-moves";

export interface TurnPart {
  turn: TurnRecord;
  /** Only from this call on. */
  fromCall?: number;
}

export interface TakeBack extends Pick<Selection, "among">, Pick<ProtectedRequest, "again"> {
  /** Oldest first. */
  parts: readonly TurnPart[];
  /** Which protected files count. By default, all. */
  isChosen?(path: string): boolean;
}

export function protectedStepsOfParts({ repository }: Workspace, parts: readonly TurnPart[]): ProtectedStep[] {
  return parts.flatMap(({ turn, fromCall }) => protectedStepsIn(repository, turn, { fromCall }));
}

export function changesTakingBack(workspace: Workspace, takeBack: TakeBack, options: MoveOptions): ChangeSet {
  const { parts, among, again, isChosen = () => true } = takeBack;
  const { steps, isLate } = playedBack(protectedStepsOfParts(workspace, parts));
  const request = { steps: steps.map((changes) => changes.filter(({ path }) => isChosen(path))), isLate, again };
  const followed = new Map(
    steps.flat().map(({ path, to }) => [path, !to?.gap || (to.type === "folder" && to.gap === "over_limit")]),
  );
  // SQLite makes a database's `-shm` again.
  for (const path of [...followed.keys()]) followed.set(`${path}-shm`, true);
  const captured = (comesBack?: ReadonlySet<string>) =>
    joinChangeSets(
      parts.toReversed().map(({ turn, fromCall }) =>
        turnChangeSet(workspace.repository, turn, {
          direction: "back",
          keepUnknown: options.keepUnknown,
          takesBackground: options.onConflict === "force",
          among,
          fromCall,
          followed,
          comesBack,
        }),
      ),
    );
  let changeSet = captured();
  if (steps.length > 0 && changeSet.skipped.some(({ reason }) => reason === "moved")) {
    const { changes } = planProtectedMove(workspace, changeSet.changes, request, options);
    changeSet = captured(new Set(changes.flatMap(({ from, to }) => (!from && isContent(to) ? to.id : []))));
  }
  return withProtected(workspace, changeSet, request, options);
}
