/** Which turns' reasoning may have been encrypted or signed for another account, whose model would refuse it. */

import * as is from "../../git/base/schema";
import type { Repository } from "../../git/repository/repository";
import type { TurnRecord } from "../model/state";
import { isFetched } from "./fetched-sessions";
import { allTurns } from "./find-turn";
import type { Journal } from "./journal";
import { LocalState } from "./local";
import type { LockedWorkspace } from "./workspace";
import { identityOf } from "./worktree-identity";

/** The turns whose reasoning the user has dropped. They are listed by id, so that this holds in forks too. */
const dropped = new LocalState("dropped-reasoning", is.array(is.string()));

function droppedIds(repository: Repository): Set<string> {
  return new Set(dropped.read(repository, "turns"));
}

/** For all the turns that the session has so far, since an undone one may be redone. */
export function dropReasoning(writer: LockedWorkspace, journal: Journal): void {
  const ids = droppedIds(writer.repository);
  for (const { turnId } of allTurns(journal)) ids.add(turnId);
  dropped.write(writer, "turns", [...ids]);
}

/** Undefined for none. */
export function countDroppedReasoning(journal: Journal): number | undefined {
  const ids = droppedIds(journal.repository);
  return ids.size === 0 ? undefined : allTurns(journal).filter(({ turnId }) => ids.has(turnId)).length || undefined;
}

/** In a session with fetched turns, only those that ran in this very worktree are surely the user's own. */
export function foreignReasoningIn(journal: Journal): (turn: TurnRecord) => boolean {
  const ids = droppedIds(journal.repository);
  const here = identityOf(journal.repository.location);
  const hasFetchedTurns = isFetched(journal);
  return ({ turnId, imported, spans: [{ worktree }] }) =>
    ids.has(turnId) || imported !== undefined || (hasFetchedTurns && (worktree === undefined || worktree !== here));
}
