/** `@thread:<id>` in a prompt: a digest of that session goes with it, and the agent may read the rest. */

import type { Repository } from "../../git/repository/repository";
import { UserError } from "../base/errors";
import { idsMatching } from "../base/pick";
import { MARKER_NOTE } from "../context/briefing";
import { digestOf } from "../context/digest";
import { ownWordsIn } from "../context/own-words";
import { CHARACTERS_PER_TOKEN, renderDigest } from "../model/digest";
import { hasMarker } from "../secrets/markers";
import { withoutSecrets } from "../secrets/unnumbered";
import { Journal } from "../store/journal";
import { knownSecrets } from "../store/known-secrets";
import { sessionIds } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { isUnderAgent } from "./caller";
import { shownTitle, shownTurns } from "./shown";

const MAX_THREADS = 3;
const THREAD_TOKENS = 3000;
/** The fewest characters that hold a digest's opening and closing tags with some text between them. */
const LEAST_ROOM = 1000;
const MENTION = /(?<![\w@/`])@thread:([0-9a-z]+(?:-[0-9a-z]+)*)/gi;
const PURPOSE = "The user mentioned this session, so you may read it. mendcode's read_session tool has more of it.";

/** The id of a conversation that was never recorded. A mention opens it, and attaches no digest. */
export const CONVERSATION_ID = /^log-[0-9a-f]{12}$/;

function mentionsIn(prompt: string): string[] {
  return Array.from(ownWordsIn(prompt).matchAll(MENTION), ([, name = ""]) => name.toLowerCase());
}

/** The sessions that a prompt mentions, by id or id prefix. Never by title, which an agent or a fetch can choose. */
export function mentionedSessions(repository: Repository, prompt: string): string[] {
  const names = mentionsIn(prompt);
  const known = names.length > 0 ? sessionIds(repository) : [];
  const ids = new Set(
    names.map((name) => {
      if (CONVERSATION_ID.test(name)) return name;
      const [id, ...others] = idsMatching(known, name);
      if (id && others.length === 0) return id;
      const problem = id ? "matches several sessions" : "names no session of this project";
      throw new UserError(
        id ? "ambiguous" : "not_found",
        `@thread:${name.slice(0, 64)} ${problem}.`,
        "`mendcode sessions` lists their ids.",
      );
    }),
  );
  if (ids.size <= MAX_THREADS) return [...ids];
  throw new UserError(
    "invalid_input",
    `A prompt can mention up to ${MAX_THREADS} threads, not ${ids.size}.`,
    "Mention the others in the next one.",
  );
}

/** The sessions that a prompt given to `mendcode send` opens. If an agent ran the command, the prompt opens none. */
export function threadsToSend(workspace: Workspace, prompt: string): string[] | undefined {
  if (mentionsIn(prompt).length === 0 || isUnderAgent(workspace)) return undefined;
  return mentionedSessions(workspace.repository, prompt);
}

function threadDigest({ config }: Workspace, journal: Journal, room: number): string {
  const turns = [...shownTurns(journal)].reverse();
  const digest = digestOf(journal, turns, PURPOSE, { ...config, handoffTokenCap: THREAD_TOKENS });
  if (!digest) return `Session ${journal.id}, which the user mentioned, has no finished turn.`;
  // The cap is kept in bytes, since a character outside ASCII takes more of a token.
  const cap = THREAD_TOKENS * CHARACTERS_PER_TOKEN;
  for (let limit = Math.min(room, cap); limit >= LEAST_ROOM; limit = Math.floor(limit * 0.8)) {
    const text = withoutSecrets(
      renderDigest({ ...digest, title: shownTitle(journal) }, limit),
      knownSecrets(journal.repository),
    );
    if (text.length <= room && Buffer.byteLength(text) <= cap) return text;
  }
  return `The user mentioned session ${journal.id}. There was no room for its digest.`;
}

/** Adds the threads' digests to a prompt's other context. Together they stay within `room` characters. */
export function withThreads(
  workspace: Workspace,
  context: string | undefined,
  threads: readonly string[],
  room = Number.POSITIVE_INFINITY,
): string | undefined {
  const parts = context ? [context] : [];
  for (const [done, id] of threads.entries()) {
    const left = room - parts.reduce((sum, { length }) => sum + length + 1, 0);
    // The session may have been deleted while the prompt was waiting.
    const journal = Journal.open(workspace.repository, id);
    if (journal) parts.push(threadDigest(workspace, journal, Math.floor(left / (threads.length - done))));
    else if (CONVERSATION_ID.test(id))
      parts.push(`The user has opened the conversation ${id} to you. mendcode's read_conversation tool reads it.`);
  }
  const text = parts.join("\n");
  const hasRoom = text.length + MARKER_NOTE.length < room;
  return (hasMarker(text) && hasRoom && !text.includes(MARKER_NOTE) ? `${text}\n${MARKER_NOTE}` : text) || undefined;
}
