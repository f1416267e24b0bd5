import type { Presence } from "../../../core/model/presence";
import { titleOf } from "../../../core/model/state";
import { presenceOf } from "../../../core/query/presence";
import { type Standing, standingsOf } from "../../../core/query/standing";
import { queryTimeline, type TimelineJson } from "../../../core/query/timeline";
import { turnsBetween } from "../../../core/store/find-turn";
import { GONE, sessionHome } from "../../../core/store/local";
import { reviewStateOf } from "../../../core/store/reviews";
import { shownMember } from "../../../core/store/shown";
import type { Params } from "../params";
import type { Site } from "../site";

const LISTED_TURNS = 30;

export interface SessionView extends Presence, Partial<Standing> {
  id: string;
  title: string;
  parent?: string;
  /** The numbers of the newest live turn, of the newest turn of all, and of one that is running. */
  last: number;
  newest: number;
  running?: number;
  canRedo: boolean;
  /** What is wrong with the config. The last valid one is used meanwhile. */
  problem?: string;
  /** Its worktree shows another member of its family, or is gone. */
  isAside: boolean;
  /** It changes when the session, its review or the project's HEAD does. The page then asks its other views again. */
  version: string;
}

export async function sessionView(site: Site, params: Params): Promise<SessionView> {
  const { workspace, journal } = await site.sessionIn(params);
  const { id, state, repository, tip } = journal;
  const running = state.running?.continues ? undefined : state.running?.number;
  const shown = shownMember(repository, state) ?? id;
  return {
    id,
    title: titleOf(state),
    parent: state.parent?.session,
    ...(await presenceOf(journal)),
    ...standingsOf(repository, [id]).get(id),
    last: state.last,
    newest: Math.max(state.nextNumber - 1, running ?? 0),
    running,
    problem: workspace.problem?.message,
    canRedo: state.redo.length > 0,
    isAside: shown !== id || sessionHome.read(repository, id)?.worktree === GONE,
    version: Bun.hash(JSON.stringify([tip, shown, repository.refs.head(), reviewStateOf(journal)])).toString(36),
  };
}

/** The turns around one, or else the newest. */
export async function timelineView(site: Site, params: Params): Promise<TimelineJson & { hasLater: boolean }> {
  const { journal } = await site.sessionIn(params);
  const newest = journal.state.nextNumber - 1;
  const end = Math.max(params.number("around", newest) + LISTED_TURNS / 2, LISTED_TURNS);
  const [next] = end < newest ? turnsBetween(journal, end + 1, newest) : [];
  const before = next && String(next.number);
  return { ...queryTimeline(journal, { limit: LISTED_TURNS, before }), hasLater: next !== undefined };
}
