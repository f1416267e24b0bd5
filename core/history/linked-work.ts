/** The work that a turn did in other worktrees. It is recorded in sessions there, and has to be undone there. */
import { lstatIfPresent } from "../../git/base/disk";
import type { Repository } from "../../git/repository/repository";
import { touchesContent } from "../../git/snapshot/compare";
import { unlessDamaged } from "../base/errors";
import { shellWords } from "../base/shell-words";
import { selectSteps } from "../changes/steps";
import { ownChanges } from "../changes/turn-changes";
import type { TurnRecord } from "../model/state";
import { Journal } from "../store/journal";
import { sessionHome } from "../store/local";
import type { LinkedTurn } from "../store/steps";

function isInPlace(repository: Repository, { session, turn: number, turnId }: LinkedTurn): boolean {
  const journal = unlessDamaged(() => Journal.open(repository, session));
  if (journal?.state.running?.turnId === turnId) return true;
  const turn = journal?.turn(number);
  if (turn?.turnId !== turnId || turn.undone) return false;
  const { changes, unknown } = ownChanges(repository.objects, turn);
  return unknown.length > 0 || changes.some(touchesContent);
}

/** One note for each linked turn whose changes are still in its worktree. */
export function notesOnLinkedWork(repository: Repository, turns: readonly TurnRecord[]): string[] {
  return turns.flatMap((turn) => {
    const steps = selectSteps(repository.objects, turn).flatMap((span) => span.steps);
    return steps
      .flatMap(({ linked = [] }) => linked)
      .flatMap((link) => {
        const directory = sessionHome.read(repository, link.session)?.directory;
        if (!directory || !lstatIfPresent(directory) || !isInPlace(repository, link)) return [];
        const command = shellWords(["mendcode", "-C", directory, "undo", String(link.turn), "-s", link.session]);
        return [`Turn ${turn.number} also worked in another worktree, and its changes there stay. Run \`${command}\`.`];
      });
  });
}
