import { unlessUserError } from "../base/errors";
import type { RunningTurn, TurnRecord } from "../model/state";
import { isAbandoned } from "../query/activity";
import { progressMark } from "../query/show-running";
import { turnsBetween } from "../store/find-turn";
import { JOURNALS, type Journal } from "../store/journal";
import { currentSessionId } from "../store/local";
import { homeElsewhere, requireSession } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { repairAndOpen } from "./open-session";

const POLL_MS = 250;
/** A long turn takes long to read. The pause after a look is this many times what the look took, within limits. */
const REST_FACTOR = 4;
const MAX_PAUSE_MS = 3000;

export interface EndedTurn {
  journal: Journal;
  turn: TurnRecord;
  /** The turn as it was, if it had ended before and has gained late work. */
  earlier?: TurnRecord;
}

/** A running turn that may have more to show than at the last look. */
export interface Progress {
  journal: Journal;
  running: RunningTurn;
}

export type TurnNews = EndedTurn | Progress;

export interface Following {
  /** Keep to `start`, and end when that is deleted. */
  isPinned: boolean;
  /** Yield `Progress` too. */
  withRunning: boolean;
}

/**
 * Yields each turn that ends from now on, in any session of this worktree, since a new conversation is a new session.
 * The ended turns that `start` holds already are not yielded.
 */
export async function* followTurns(
  workspace: Workspace,
  start: Journal | undefined,
  { isPinned, withRunning }: Following,
): AsyncGenerator<TurnNews> {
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
  /** For each session with a running turn, how far that turn had come at the last look. */
  const marks = new Map<string, string>();
  const progressOf = (journal: Journal): Progress[] => {
    const { running } = journal.state;
    const before = marks.get(journal.id);
    marks.delete(journal.id);
    if (!withRunning || !running) return [];
    const mark = progressMark(journal);
    marks.set(journal.id, mark);
    return mark === before || isAbandoned(journal) ? [] : [{ journal, running }];
  };
  if (start) newsOf(start);
  // Empty at first, so that a turn which ends before the first look is not missed.
  let tips = new Map<string, string | undefined>();
  for (;;) {
    const lookedAt = performance.now();
    repository.refresh();
    const before = tips;
    tips = repository.refs.list(JOURNALS);
    const main = isPinned ? start?.id : currentSessionId(repository);
    if (isPinned && !tips.has(JOURNALS + main)) return;
    const journals = [...tips].flatMap(([ref, tip]) => {
      const id = ref.slice(JOURNALS.length);
      // An interrupted agent fires no hook, and only a repair ends its turn.
      if (id === main) return repairAndOpen(workspace, id);
      // A running turn's log grows while its journal stays as it is.
      if (isPinned || (tip === before.get(ref) && !marks.has(id)) || homeElsewhere(repository, id)) return [];
      const journal = unlessUserError(() => requireSession(repository, id));
      return journal && (journal.state.updatedAt >= since || journal.state.running) ? journal : [];
    });
    yield* journals.flatMap(newsOf).sort((a, b) => a.turn.endedAt - b.turn.endedAt);
    yield* journals.flatMap(progressOf);
    const tookMs = performance.now() - lookedAt;
    await Bun.sleep(Math.min(MAX_PAUSE_MS, Math.max(POLL_MS, tookMs * REST_FACTOR)));
  }
}
