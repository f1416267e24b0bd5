import { unlessUserError } from "../base/errors";
import type { TurnRecord } from "../model/state";
import { turnsBetween } from "../store/find-turn";
import { JOURNALS, type Journal } from "../store/journal";
import { currentSessionId } from "../store/local";
import { homeElsewhere, requireSession } from "../store/sessions";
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
 * Yields each turn that ends from now on, in any session of this worktree, since a new conversation is a new session.
 * If `isPinned`, it keeps to `start`, and ends when that is deleted. What `start` holds already is not yielded.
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
  // Empty at first, so that a turn which ends before the first look is not missed.
  let tips = new Map<string, string | undefined>();
  for (;;) {
    await Bun.sleep(POLL_MS);
    repository.refresh();
    const before = tips;
    tips = repository.refs.list(JOURNALS);
    const main = isPinned ? start?.id : currentSessionId(repository);
    if (isPinned && !tips.has(JOURNALS + main)) return;
    const news = [...tips].flatMap(([ref, tip]) => {
      const id = ref.slice(JOURNALS.length);
      // An interrupted agent fires no hook, and only a repair ends its turn.
      if (id === main) return newsOf(repairAndOpen(workspace, id));
      if (isPinned || tip === before.get(ref) || homeElsewhere(repository, id)) return [];
      const journal = unlessUserError(() => requireSession(repository, id));
      return journal && journal.state.updatedAt >= since ? newsOf(journal) : [];
    });
    yield* news.sort((a, b) => a.turn.endedAt - b.turn.endedAt);
  }
}
