/** Which conversations the repository holds already. */

import type { Repository } from "../../git/repository/repository";
import type { SourceLog } from "../agents/shared/logs/importer";
import { preview } from "../base/text";
import { sha256 } from "../model/fingerprint";
import type { ImportSource, TurnRecord } from "../model/state";
import { redactText } from "../secrets/redact";
import { withoutSecrets } from "../secrets/unnumbered";
import { allTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { listSessions } from "../store/sessions";
import { boundConversations, conversationKey, deletedConversations } from "../store/tombstones";

/** An id from a log is outside text and could hold a secret. One that is not plainly harmless is stored as a hash. */
export function storedName(name: string): string {
  return /^[\w.:-]{1,80}$/.test(name) && redactText(name, () => "") === name ? name : sha256(name).slice(0, 32);
}

export function importSourceOf(format: string, { id, directory }: SourceLog): ImportSource {
  const redacted = directory && withoutSecrets(directory);
  return { format, id: storedName(id), directory: redacted && preview(redacted, 1000) };
}

/** By `storedName` of their keys. Undone ones count: importing again does not bring them back. */
export function importedTurns(journal: Journal | undefined): Map<string, TurnRecord> {
  return new Map((journal ? allTurns(journal) : []).flatMap((turn) => (turn.imported ? [[turn.imported, turn]] : [])));
}

export class KnownSessions {
  private readonly imported = new Map<string, Journal>();
  private readonly recorded = new Map<string, Journal>();
  private readonly deleted: Set<string>;

  constructor(repository: Repository) {
    const sessions = new Map(listSessions(repository).sessions.map((journal) => [journal.id, journal]));
    for (const journal of sessions.values())
      if (journal.state.origin) this.imported.set(conversationKey(journal.state.origin), journal);
    for (const { key, session } of boundConversations(repository)) {
      const journal = sessions.get(session);
      if (journal) this.recorded.set(key, journal);
    }
    this.deleted = deletedConversations(repository);
  }

  importedFrom(importSource: ImportSource): Journal | undefined {
    return this.imported.get(conversationKey(importSource));
  }

  /** The session in which hooks have recorded that conversation, or from which `resume` wrote it. */
  recordedFrom(importSource: ImportSource): Journal | undefined {
    return this.recorded.get(conversationKey(importSource));
  }

  /** The conversation's session was deleted, and no other session has imported or recorded it since. */
  isDeleted(importSource: ImportSource): boolean {
    const key = conversationKey(importSource);
    return this.deleted.has(key) && !this.imported.has(key) && !this.recorded.has(key);
  }
}
