/** A session's figures, and what can be attached to it. */

import * as z from "zod/mini";
import { MAX_NOTES, writeNotes } from "../../organise/notes";
import { linkPullRequest } from "../../organise/pull-request";
import { renameSession } from "../../organise/rename";
import { settleFromInside, settleSession } from "../../organise/settle";
import { queryNotes } from "../../query/attached";
import { queryNotesAt } from "../../query/note-versions";
import { queryStats } from "../../query/stats";
import { option, recallTool, SESSION, TEXT } from "./tool";

const MAX_FILES = 100;

export const stats = recallTool({
  name: "session_stats",
  description: "A session's turns, tokens, active time, tool use and net change to files.",
  input: z.object({ session: SESSION }),
  run({ session }, access) {
    const { changes, ...figures } = queryStats(access.readable(session));
    const files = changes
      .slice(0, MAX_FILES)
      .map(({ path, status, additions, deletions }) => ({ path, status, additions, deletions }));
    return { ...figures, files };
  },
});

export const notes = recallTool({
  name: "read_notes",
  description: "Read a session's notes, and the version that write_notes asks for.",
  input: z.object({
    session: SESSION,
    version: option(z.int().check(z.minimum(0)), "An earlier version to read (default: the newest)"),
  }),
  run({ session, version }, access) {
    const journal = access.readable(session);
    return version === undefined ? queryNotes(journal) : queryNotesAt(journal, version);
  },
});

export const replaceNotes = recallTool({
  name: "write_notes",
  description: `Replace a session's notes, which hold up to ${MAX_NOTES} characters. It fails if they changed since you read them.`,
  changes: "session",
  input: z.object({
    session: SESSION,
    text: z.string(),
    version: z.int().check(z.minimum(0), z.describe("The version that you read: 0 if there are no notes yet")),
  }),
  run({ session, ...draft }, access) {
    const written = writeNotes(access.workspace, access.changeable(session), draft);
    return { session: written.session, version: written.version };
  },
});

export const rename = recallTool({
  name: "rename_session",
  description: "Give a session a title of one line.",
  changes: "session",
  input: z.object({ session: SESSION, title: z.string().check(z.regex(/\S/)) }),
  run({ session, title }, access) {
    const { state } = renameSession(access.workspace, access.changeable(session), title);
    return { session: state.id, title: state.title };
  },
});

export const link = recallTool({
  name: "link_pull_request",
  description: "Link a session to a pull request, which is looked up with gh.",
  changes: "online",
  input: z.object({
    session: SESSION,
    pullRequest: option(TEXT, "Its number or URL (default: that of the session's branch)"),
  }),
  async run({ session, pullRequest }, access) {
    const { state } = await linkPullRequest(access.workspace, access.changeable(session), pullRequest);
    return { session: state.id, pullRequest: state.pullRequest };
  },
});

export const settle = recallTool({
  name: "settle_session",
  description:
    "Archive a session whose work is finished. Nothing is lost, and its next prompt restores it. " +
    "You can settle your own during this turn; any other has to be idle.",
  changes: "session",
  input: z.object({ session: SESSION, reason: option(z.string(), "One line") }),
  run({ session, reason }, access) {
    const id = access.changeable(session);
    const { state } = (id === access.own ? settleFromInside : settleSession)(access.workspace, id, reason);
    return { session: id, settled: true, reason: state.archived?.reason };
  },
});
