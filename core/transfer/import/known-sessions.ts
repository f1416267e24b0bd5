/** Which conversations the repository holds already. */
import type { Repository } from "../../../git/repository";
import { allTurns } from "../../history/find-turn";
import { listSessions } from "../../history/sessions";
import { sha256 } from "../../model/fingerprint";
import type { Origin, TurnRecord } from "../../model/state";
import { preview } from "../../model/transcript";
import { redactText } from "../../secrets/redact";
import type { Journal } from "../../store/journal";
import { boundConversations, conversationKey, deletedConversations } from "../../store/tombstones";
import type { SourceLog } from "./importer";

/** A source's names are text from outside, so they are stored as they are only where that is surely harmless. */
export function storedName(name: string): string {
  return /^[\w.:-]{1,80}$/.test(name) && redactText(name, () => "") === name ? name : sha256(name).slice(0, 32);
}

export function originOf(format: string, { id, directory }: SourceLog): Origin {
  const redacted = directory && redactText(directory, () => "‹secret›");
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
      if (journal.head.origin) this.imported.set(conversationKey(journal.head.origin), journal);
    for (const { key, session } of boundConversations(repository)) {
      const journal = sessions.get(session);
      if (journal) this.recorded.set(key, journal);
    }
    this.deleted = deletedConversations(repository);
  }

  importedFrom(origin: Origin): Journal | undefined {
    return this.imported.get(conversationKey(origin));
  }

  /** The session in which hooks have recorded that conversation, or from which `resume` wrote it. */
  recordedFrom(origin: Origin): Journal | undefined {
    return this.recorded.get(conversationKey(origin));
  }

  /** Its session was deleted, and no other has taken it up since. */
  isDeleted(origin: Origin): boolean {
    const key = conversationKey(origin);
    return this.deleted.has(key) && !this.imported.has(key) && !this.recorded.has(key);
  }
}
