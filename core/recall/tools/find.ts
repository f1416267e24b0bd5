/** Finding sessions, turns, and the turn behind a line. */
import { relative, resolve } from "node:path";
import * as z from "zod/mini";
import { type BlamedLine, blame } from "../../blame/blame";
import { UserError } from "../../errors";
import { requireSession } from "../../history/sessions";
import { search } from "../../index/search";
import { findSessions } from "../../organise/list";
import { parseQuery, splitQuery } from "../../organise/query";
import type { Access } from "../access";
import { isShown, shownTitle, timeOf } from "../shown";
import { NUMBER, OFFSET, option, pageOf, recallTool, TEXT } from "./tool";

const SESSIONS_PER_PAGE = 30;
const HITS_PER_PAGE = 10;
const MAX_RANGES = 200;

function worktreePath({ workspace: { repository } }: Access, file: string): string {
  const path = relative(repository.root, resolve(repository.root, file));
  if (path !== ".." && !path.startsWith("../") && !path.includes("\0")) return path;
  throw new UserError("invalid_input", "That path is outside the worktree.", `Name one under ${repository.root}.`);
}

/** The index knows of undone turns, but not of those that the user rewound in the agent. */
function isOpen({ workspace }: Access, { session, turn }: { session: string; turn: number }): boolean {
  return isShown(requireSession(workspace.repository, session).turn(turn));
}

export const listSessions = recallTool({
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
    // Matched against the title that is shown, or a query could spell out one that is not.
    const open = (await findSessions(workspace, { readOnly: true })).sessions
      .filter(({ id }) => access.relationTo(id))
      .map((entry) => ({ ...entry, title: shownTitle(requireSession(workspace.repository, entry.id)) }))
      .filter(parseQuery(splitQuery(query)));
    const { page, nextOffset } = pageOf(open, offset, SESSIONS_PER_PAGE);
    const sessions = page.map(({ id, title, group, turns, running, parent, agents, tags, workedAt, pullRequest }) => ({
      ...{ id, title, access: access.relationTo(id), group, turns, running, parent, agents, tags },
      workedAt: timeOf(workedAt),
      pullRequest: pullRequest?.url,
    }));
    return { sessions, nextOffset };
  },
});

export const searchHistory = recallTool({
  name: "search_history",
  description:
    "Search the prompts, replies, tool calls and changed paths of the sessions that are open to you, best first. " +
    "The query is plain text, found in any case and inside words.",
  input: z.object({
    query: TEXT,
    session: option(TEXT, "Only this session (default: all that are open to you)"),
    file: option(TEXT, "Only turns that changed this file, or one in this folder"),
    agent: option(TEXT, "Only this agent's turns"),
    offset: OFFSET,
  }),
  run({ query, session, file, agent, offset = 0 }, access) {
    const { hits, more } = search(access.workspace.repository, [query], {
      sessions: session === undefined ? access.sessions : [access.readable(session).id],
      file: file && worktreePath(access, file),
      agent,
      offset,
      limit: HITS_PER_PAGE,
    });
    return {
      hits: hits
        .filter((hit) => isOpen(access, hit))
        .map(({ session, turn, at, agent, preview, field, snippet }) => ({
          session,
          turn,
          at: timeOf(at),
          agent,
          prompt: preview,
          field,
          snippet,
        })),
      nextOffset: more ? offset + HITS_PER_PAGE : undefined,
    };
  },
});

/** Runs of lines with one author. Their text stays out: what an agent may read of a file is for its own tools to say. */
function rangesOf(lines: readonly BlamedLine[]) {
  const ranges: { first: number; last: number; author: BlamedLine["author"] }[] = [];
  for (const { line, author } of lines) {
    const open = ranges.at(-1);
    if (open && Bun.deepEquals(open.author, author)) open.last = line;
    else ranges.push({ first: line, last: line, author });
  }
  return ranges;
}

export const blameFile = recallTool({
  name: "blame",
  description:
    "Name the session, turn and prompt that wrote each range of lines of a file, as it is now. " +
    "The turn is null where none that is open to you did.",
  input: z.object({
    file: TEXT.check(z.describe("A path from the project's root")),
    first: option(NUMBER, "The first line"),
    last: option(NUMBER, "The last line"),
  }),
  run({ file, first, last }, access) {
    if (first && last && last < first)
      throw new UserError("invalid_input", "The last line comes before the first.", "Swap them.");
    const path = worktreePath(access, file);
    const range = first || last ? { first: first ?? 1, last: last ?? Number.MAX_SAFE_INTEGER } : undefined;
    const all = rangesOf(blame(access.workspace.repository, path, { range, sessions: access.sessions }).lines);
    const ranges = all
      .slice(0, MAX_RANGES)
      .map(({ author, ...lines }) =>
        author && isOpen(access, author)
          ? { ...lines, session: author.session, turn: author.turn, at: timeOf(author.at), prompt: author.preview }
          : { ...lines, turn: null },
      );
    return { path, ranges, nextFirst: all[MAX_RANGES]?.first };
  },
});
