/** All that the page can ask, by the name after `api/`. The page takes its types from here. */
import type { RowPage } from "./diff-shelf";
import type { Params } from "./params";
import type { Site } from "./site";
import { blameView, codeView, commitView, fileAtTurnView, fileTurnsView } from "./views/code";
import { compareView, familyView, forkDiffView } from "./views/forks";
import { projectsView, searchView, sessionsView, usageView } from "./views/projects";
import { reviewView } from "./views/review";
import { sessionView, timelineView } from "./views/session";
import { callView, turnView } from "./views/turn";

export const QUERIES = {
  projects: projectsView,
  sessions: sessionsView,
  search: searchView,
  usage: usageView,
  session: sessionView,
  timeline: timelineView,
  turn: turnView,
  call: callView,
  review: reviewView,
  family: familyView,
  compare: compareView,
  forkDiff: forkDiffView,
  code: codeView,
  blame: blameView,
  commit: commitView,
  fileTurns: fileTurnsView,
  fileAtTurn: fileAtTurnView,
  rows: (site: Site, params: Params): RowPage =>
    site.shelf.rows(params.text("key"), params.number("file", 0), params.number("page", 0)),
};

export type QueryName = keyof typeof QUERIES;
export type Answer<Name extends QueryName> = Awaited<ReturnType<(typeof QUERIES)[Name]>>;

export interface Failure {
  code: string;
  message: string;
  hint: string;
}
