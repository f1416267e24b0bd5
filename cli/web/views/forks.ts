import {
  type Contender,
  contendersAround,
  filesOf,
  patchesBetweenSessions,
  pricedContender,
} from "../../../core/query/compare";
import { type GraphSession, queryFamilyGraph } from "../../../core/query/family-graph";
import { findSession } from "../../../core/query/find-session";
import { renderReply } from "../../render/export/html-text";
import { type Diff, sourcesOf } from "../diff-shelf";
import type { Params } from "../params";
import type { Site } from "../site";

export async function familyView(site: Site, params: Params): Promise<GraphSession[]> {
  return queryFamilyGraph((await site.sessionIn(params)).journal);
}

export interface ComparedView extends Contender {
  parent?: string;
  /** It changes when the session does. */
  version?: string;
  /** `lastAnswer`, rendered. */
  html: string;
}

export async function compareView(site: Site, params: Params): Promise<ComparedView[]> {
  const journals = contendersAround((await site.sessionIn(params)).journal, true);
  const compared: ComparedView[] = [];
  for (const journal of journals) {
    const contender = await pricedContender(journal, journals);
    compared.push({
      ...contender,
      parent: journal.state.parent?.session,
      version: journal.tip,
      html: renderReply(contender.lastAnswer).markup,
    });
  }
  return compared;
}

/** From the files of one session to those of another. */
export async function forkDiffView(site: Site, params: Params): Promise<Diff> {
  const { workspace, journal: from } = await site.session(params.text("project"), params.text("from"));
  const to = findSession(workspace.repository, params.text("to"));
  return site.shelf.put(workspace, [filesOf(from), filesOf(to)], sourcesOf(patchesBetweenSessions(from, to)));
}
