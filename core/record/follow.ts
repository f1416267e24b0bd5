import type { TurnRecord } from "../model/state";
import { turnsBetween } from "../store/find-turn";
import { JOURNALS, type Journal } from "../store/journal";
import { currentSessionId } from "../store/local";
import type { Workspace } from "../store/workspace";
import { repairAndOpen } from "./open-session";

const POLL_MS = 250;

export interface EndedTurn {
  journal: Journal;
  turn: TurnRecord;
  /** The turn as it was, if it had ended before and has gained late work. */
  earlier?: TurnRecord;
}

/**
 * Yields each turn that ends after `start` was read. Unless `isPinned`, it goes along when another session
 * becomes the worktree's current one, as with a new conversation. A pinned session ends it by being deleted.
 */
export async function* followTurns(
  workspace: Workspace,
  start: Journal | undefined,
  isPinned: boolean,
): AsyncGenerator<EndedTurn> {
  const { repository, host } = workspace;
  const since = host.now();
  const seen = new Map<string, TurnRecord>();
  /** For each session, the number from which its turns may be new or may still grow. */
  const unsettled = new Map<string, number>();
  const newsOf = (journal: Journal): EndedTurn[] => {
    const { nextNumber, last } = journal.state;
    const turns = [...turnsBetween(journal, Math.min(unsettled.get(journal.id) ?? 0, nextNumber), nextNumber)];
    // A session that is seen for the first time brings its old turns with it.
    const isOld = ({ endedAt }: TurnRecord) => !unsettled.has(journal.id) && endedAt < since;
    const news = turns
      .map((turn) => ({ journal, turn, earlier: seen.get(turn.turnId) }))
      .filter(({ turn, earlier }) => (earlier ? turn.spans.length > earlier.spans.length : !isOld(turn)));
    for (const turn of turns) seen.set(turn.turnId, turn);
    unsettled.set(journal.id, last);
    return news;
  };
  if (start) newsOf(start);
  for (let id = start?.id; ; ) {
    await Bun.sleep(POLL_MS);
    repository.refresh();
    const current = isPinned ? id : currentSessionId(repository);
    // The session that is being left may have ended a turn since the last look.
    for (const session of new Set([id, current])) {
      if (session && repository.refs.read(JOURNALS + session)) yield* newsOf(repairAndOpen(workspace, session));
      else if (isPinned) return;
    }
    id = current;
  }
}
