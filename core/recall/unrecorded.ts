/** The conversations that agents have had in this project, and that no session holds. They are read from their logs. */

import type { SourceLog, SourceTurn } from "../agents/shared/logs/importer";
import { withinDepth } from "../agents/shared/logs/refusals";
import { UserError } from "../base/errors";
import { KnownSessions } from "../logs/known-sessions";
import { type Candidate, findLogs, type OpenLog, survey } from "../logs/survey";
import { firstWordsOf } from "../logs/title";
import { sha256 } from "../model/fingerprint";
import { previewOfTurn } from "../model/turn-preview";
import { withoutSecrets } from "../secrets/unnumbered";
import { knownSecrets } from "../store/known-secrets";
import type { Workspace } from "../store/workspace";
import { type ShownItem, shownItems } from "./messages";
import { timeOf } from "./shown";

export interface Unrecorded {
  id: string;
  agent: string;
  title: string;
  turns: number;
  modifiedAt: string;
}

/** Made from the log's name, so that finding one log again opens no other. `threads.ts` knows this form too. */
function idOf({ name }: Pick<Candidate, "name">): string {
  return `log-${sha256(name).slice(0, 12)}`;
}

/** A conversation whose session was deleted stays closed: the user wanted it gone. */
function isUnrecorded(known: KnownSessions, { importSource }: OpenLog): boolean {
  return !known.recordedFrom(importSource) && !known.importedFrom(importSource) && !known.isDeleted(importSource);
}

/** Without those that the user rewound in the agent. */
function shownTurnsIn({ turns }: SourceLog): SourceTurn[] {
  return turns.filter(({ rewound }) => !rewound);
}

function describe({ repository }: Workspace, { name, modifiedAt, log, importSource }: OpenLog): Unrecorded {
  const turns = shownTurnsIn(log);
  const title = log.title ?? withinDepth(name, turns[0]?.line, () => firstWordsOf({ ...log, turns }))?.prompt;
  return {
    id: idOf({ name }),
    agent: importSource.format,
    title: previewOfTurn(withoutSecrets(title ?? "", knownSecrets(repository)), []),
    turns: turns.length,
    modifiedAt: timeOf(modifiedAt),
  };
}

export interface UnrecordedPage {
  conversations: Unrecorded[];
  /** How many of the logs that were passed could not be read. */
  unreadable: number;
  nextOffset?: number;
}

/** Newest first. `offset` counts logs, recorded ones too, so that a page opens none of those before it. */
export async function listUnrecorded(workspace: Workspace, offset: number, limit: number): Promise<UnrecordedPage> {
  const candidates = await findLogs(workspace);
  const known = new KnownSessions(workspace.repository);
  const conversations: Unrecorded[] = [];
  let unreadable = 0;
  let next = offset;
  while (next < candidates.length && conversations.length < limit) {
    const batch = candidates.slice(next, next + limit - conversations.length);
    unreadable += survey(workspace, { candidates: batch, isSearch: true }, (open) => {
      if (isUnrecorded(known, open)) conversations.push(describe(workspace, open));
    }).length;
    next += batch.length;
  }
  return { conversations, unreadable, nextOffset: next < candidates.length ? next : undefined };
}

export interface OpenConversation extends Unrecorded {
  /** Turns are numbered from 1. */
  itemsOf(turn: number): ShownItem[];
}

/** Hands the conversation to `read` while its log is open. It does not ask who may read it. */
export async function withUnrecorded<T extends object>(
  workspace: Workspace,
  id: string,
  read: (conversation: OpenConversation) => T,
): Promise<T> {
  const { repository } = workspace;
  const candidates = (await findLogs(workspace)).filter((candidate) => idOf(candidate) === id);
  let result: T | undefined;
  survey(workspace, { candidates, isSearch: false }, (open) => {
    if (!isUnrecorded(new KnownSessions(repository), open)) return;
    const turns = shownTurnsIn(open.log);
    const itemsOf = (number: number) => {
      const turn = turns[number - 1];
      const stretches = withinDepth(open.name, turn?.line, () => [...(turn?.read() ?? [])]);
      return shownItems(
        stretches.flatMap(({ conversation }) => conversation.items),
        repository,
      );
    };
    result = read({ ...describe(workspace, open), itemsOf });
  });
  if (result) return result;
  throw new UserError(
    "not_found",
    "This project has no unrecorded conversation with that id.",
    "list_conversations gives their ids.",
  );
}
