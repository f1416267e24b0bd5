import * as z from "zod/mini";
import { findSessions } from "../../query/list";
import { parseQuery, splitQuery } from "../../query/session-filter";
import { requireSession } from "../../store/sessions";
import { shownTitle, timeOf } from "../shown";
import { OFFSET, option, recallTool } from "./tool";

const SESSIONS_PER_PAGE = 30;

export const listVisibleSessions = recallTool({
  name: "list_sessions",
  description:
    "List the recorded agent sessions that are open to you: your own, its forks, and those that the user has allowed. " +
    "Pinned ones come first, then active and settled ones, each by their latest work.",
  input: z.object({
    query: option(z.string(), "Words in the title, folder, tags, agent or model; also tag:NAME and color:NAME"),
    offset: OFFSET,
  }),
  async run({ query = "", offset = 0 }, access) {
    const { workspace } = access;
    // The query is matched against the shown title. Otherwise an agent could guess at an undone prompt word by word.
    const open = (await findSessions(workspace.host, workspace)).sessions
      .filter(({ id }) => access.relationTo(id))
      .map((entry) => ({ ...entry, title: shownTitle(requireSession(workspace.repository, entry.id)) }))
      .filter(parseQuery(splitQuery(query)));
    const end = offset + SESSIONS_PER_PAGE;
    const page = open.slice(offset, end);
    const sessions = page.map(({ id, title, group, turns, running, parent, agents, tags, workedAt, pullRequest }) => ({
      id,
      title,
      access: access.relationTo(id),
      group,
      turns,
      running,
      parent,
      agents,
      tags,
      workedAt: timeOf(workedAt),
      pullRequest: pullRequest?.url,
    }));
    return { sessions, nextOffset: open.length > end ? end : undefined };
  },
});
