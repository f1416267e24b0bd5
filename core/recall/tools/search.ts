import * as z from "zod/mini";
import type { Repository } from "../../../git/repository/repository";
import { changedPaths } from "../../changes/diff";
import { searchable } from "../../index/contents";
import { matches, type Query, snippetOf } from "../../index/query";
import { type Hit, search } from "../../index/search";
import { requireSession } from "../../store/sessions";
import { type ShownMessage, shownMessages, stringsIn } from "../messages";
import { isShown, timeOf } from "../shown";
import { OFFSET, option, recallTool, TEXT, worktreePath } from "./tool";

const HITS_PER_PAGE = 10;

/**
 * The index also holds text that agents may not see: notices and rewound turns. So each hit is matched again, against
 * only what `read_session` would give.
 */
function shownHit(repository: Repository, query: Query, { session, turn: number, at, agent, preview }: Hit) {
  const journal = requireSession(repository, session);
  const turn = journal.turn(number);
  if (!isShown(turn)) return [];
  const messages = shownMessages(journal, turn);
  const textOf = (role: ShownMessage["role"]) =>
    searchable(
      messages
        .filter((message) => message.role === role)
        .flatMap(({ tool, text }) => (tool ? [[tool.name, ...stringsIn(tool.input)].join(" "), text] : [text]))
        .join("\n"),
    );
  const path = searchable(changedPaths(repository.objects, turn).join("\n"));
  const texts = { prompt: textOf("user"), reply: textOf("agent"), tool: textOf("tool"), path };
  if (!matches(query, texts)) return [];
  const { field, snippet } = snippetOf(query, texts);
  return [{ session, turn: number, at: timeOf(at), agent, prompt: preview, field, snippet }];
}

export const searchHistory = recallTool({
  name: "search_history",
  description:
    "Search the prompts, replies, tool calls and changed paths of the sessions that are open to you, best first. " +
    "The query is plain text, found in any case, inside words and in other word forms, or a question in English.",
  input: z.object({
    query: TEXT,
    session: option(TEXT, "Only this session (default: all that are open to you)"),
    file: option(TEXT, "Only turns that changed this file, or one in this folder"),
    agent: option(TEXT, "Only this agent's turns"),
    offset: OFFSET,
  }),
  run({ query, session, file, agent, offset = 0 }, access) {
    const { repository } = access.workspace;
    const {
      hits,
      more,
      query: matched,
    } = search(repository, [query], {
      sessions: session === undefined ? access.sessions : [access.readable(session).id],
      file: file && worktreePath(access, file),
      agent,
      offset,
      limit: HITS_PER_PAGE,
    });
    return {
      hits: matched ? hits.flatMap((hit) => shownHit(repository, matched, hit)) : [],
      nextOffset: more ? offset + HITS_PER_PAGE : undefined,
    };
  },
});
