/** Which of its family's turns were in the files when a fork that was made inside an agent had its first prompt. */
import type { Repository } from "../../git/repository/repository";
import { liveTurns, type RunningTurn, type SessionState } from "../model/state";
import { familyRoot } from "../store/family";
import { heldTurnIds, mismatchOf, writeMismatch } from "../store/held-turns";
import { Journal } from "../store/journal";
import { currentSessionId, type Mismatch } from "../store/local";
import { noteShownMember, shownMember, showsLatest } from "../store/shown";
import type { LockedWorkspace } from "../store/workspace";
import type { ForkSource } from "./fork-source";

export interface FilesAtFork {
  /** The member of the family that the worktree has shown so far, if any. */
  shown?: SessionState;
  /** The ids of the turns that were in the files, and are not live in the fork. */
  kept: string[];
  /** The files had all of the fork's live turns, so whatever else differs was changed in this worktree. */
  isUsers: boolean;
  /** How the files differ from the fork's by now. */
  mismatch?: Mismatch;
}

export function filesAtFork(repository: Repository, { parent, line }: ForkSource, running: RunningTurn): FilesAtFork {
  const shown = Journal.open(repository, shownMember(repository, parent.state) ?? "");
  if (!shown) return { kept: [], isUsers: false };
  const live = new Set(line.filter(({ undone }) => !undone).map(({ turnId }) => turnId));
  const held = heldTurnIds(shown);
  // It is there if a crash came after `noteTurnInFiles`.
  held.delete(running.turnId);
  const lacking = [...live.difference(held)];
  const later = new Set(liveTurns(shown).flatMap(({ at, turnId }) => (at > running.at ? [turnId] : [])));
  return {
    shown: shown.state,
    kept: [...held.difference(live).difference(later)],
    isUsers: lacking.length === 0 && showsLatest(repository, shown.state),
    mismatch: { lacking, extra: [...later.intersection(held)] },
  };
}

/** Notes that the files hold the fork's turn besides the shown member's. That is true even if the fork never joins. */
export function noteTurnInFiles(home: LockedWorkspace, { shown }: FilesAtFork, turnId: string): void {
  if (!shown) return;
  const { lacking = [], extra = [] } = mismatchOf(home.repository, shown) ?? {};
  noteShownMember(home, familyRoot(shown), shown.id);
  writeMismatch(home, shown, { lacking, extra: [...new Set([...extra, turnId])] });
}

/** Makes the fork the shown member, unless the other has become the current session while the fork's turn ran. */
export function showFork(home: LockedWorkspace, fork: SessionState, { shown, mismatch }: FilesAtFork): void {
  if (shown && currentSessionId(home.repository) === shown.id) return;
  home.repository.refs.batch(() => {
    noteShownMember(home, familyRoot(fork), fork.id);
    writeMismatch(home, fork, mismatch);
  });
}
