import { damaged } from "../../git/errors";
import { reversed } from "../../git/snapshot/compare";
import { UserError } from "../errors";
import type { TurnRecord, UndoGroup } from "../model/state";
import { requireIdle } from "../record/abandoned";
import type { Journal } from "../store/journal";
import { readRestores } from "../store/restore-log";
import type { Workspace } from "../workspace";
import { nameTurns } from "./find-turn";
import { type MoveOptions, moveFiles } from "./move-files";
import { writeSession } from "./open-session";
import { promptOf, type Report } from "./report";
import { requireAtHome } from "./sessions";
import { joinMovements, type Movement, turnMovement } from "./turn-changes";

export interface RedoOptions extends MoveOptions {
  session?: string;
  all?: boolean;
}

function turnsOf(journal: Journal, { part, turns }: UndoGroup): TurnRecord[] {
  return [...(part ? [part.turn] : []), ...turns].map((number) => {
    const turn = journal.turn(number);
    if (!turn) throw damaged(`Session ${journal.id} has no record of turn ${number}.`);
    return turn;
  });
}

/**
 * Where the undo wrote a path, redo writes back exactly what was there, so that edits which the undo merged
 * or overwrote return with it. Other paths, and all paths on another machine, follow the turns' own changes.
 */
function groupMovement(journal: Journal, group: UndoGroup): Movement {
  const { repository } = journal;
  if (group.keepFiles) return joinMovements([]);
  const own = joinMovements(
    turnsOf(journal, group).map((turn) => {
      const range = turn.number === group.part?.turn ? { fromCall: group.part.call, toCall: group.part.before } : {};
      return turnMovement(repository, turn, { direction: "forward", keepUnknown: true, ...range });
    }),
  );
  for (const restore of group.copy ? readRestores(repository) : []) {
    const { id, writes } = restore.plan();
    if (id !== group.copy) continue;
    const written = new Set(writes.map(({ path }) => path));
    return { ...own, changes: [...own.changes.filter(({ path }) => !written.has(path)), ...writes.map(reversed)] };
  }
  return own;
}

/** Brings back the group that was undone last, or all of them. */
export function redo(workspace: Workspace, options: RedoOptions): Report {
  return writeSession(workspace, options.session, (journal, checkout) => {
    requireIdle(checkout, journal);
    const groups = journal.head.redo.slice(options.all ? 0 : -1).reverse();
    if (groups.length === 0) {
      throw new UserError(
        "nothing_to_redo",
        "There is nothing to redo.",
        "Redo follows an undo, until a new turn begins. `mendcode show TURN` still shows undone turns.",
      );
    }
    if (groups.some(({ keepFiles }) => !keepFiles)) requireAtHome(workspace.repository, journal.id);
    const movement = joinMovements(groups.map((group) => groupMovement(journal, group)));
    const turns = [...new Set(groups.flatMap((group) => turnsOf(journal, group)))];
    const prompt = promptOf(journal, turns[0]);
    const record = () => journal.append({ type: "redone", at: workspace.host.now(), groups: groups.length });
    const reason = `redo of ${nameTurns(turns.map(({ number }) => number))}`;
    const moved = moveFiles(checkout, { movement, reason, since: "the undo", turns, journal, record }, options);
    return { ...moved, session: journal.id, turns, prompt, canRedo: journal.head.redo.length > 0 };
  });
}
