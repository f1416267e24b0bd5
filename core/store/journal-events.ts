import { damaged, GitError } from "../../git/base/errors";
import { parseStored } from "../../git/base/stored-json";
import { readCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { readTree } from "../../git/objects/tree";
import { type Event, eventSchema, isKnownEvent } from "../model/events";
import { decodeMessage, JOURNAL_FILES, subjectOf } from "./commit-format";

/** One commit of a journal, whose event has not been read yet. */
export interface JournalCommit {
  commit: string;
  type: string;
  /** The fingerprint that sealed the state after this event. */
  seal?: string;
  eventJson(): Buffer;
}

export interface JournalEvent extends Pick<JournalCommit, "commit" | "seal"> {
  event: Event;
}

export function isJournalCommit(objects: ObjectStore, commit: string): boolean {
  return decodeMessage(readCommit(objects, commit).message)?.type === "journal";
}

/** Newest first. */
export function* walkJournal(objects: ObjectStore, tip: string): Generator<JournalCommit> {
  for (let next: string | undefined = tip; next; ) {
    const commit: string = next;
    const { tree, parents, message } = readCommit(objects, commit);
    const decoded = decodeMessage(message);
    const seal = decoded?.type === "journal" ? decoded.seal : undefined;
    const eventJson = () => {
      const blob = readTree(objects, tree).get(JOURNAL_FILES.event);
      if (!blob) throw damaged(`The commit ${commit} holds no event.`);
      return objects.read(blob.id, "blob");
    };
    yield { commit, type: subjectOf(message), seal, eventJson };
    next = parents[0];
  }
}

/** Every event of a journal, oldest first. One from a later version is refused. */
export function readEvents(objects: ObjectStore, tip: string): JournalEvent[] {
  const schema = eventSchema();
  return [...walkJournal(objects, tip)].reverse().map(({ commit, type, seal, eventJson }) => {
    const json = eventJson();
    if (!isKnownEvent(type))
      throw new GitError("unsupported", `The event in ${commit} is from a later mendcode.`, "Upgrade mendcode.");
    return { commit, event: parseStored(schema, json, `The event in ${commit}`), seal };
  });
}
