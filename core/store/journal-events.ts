import { damaged, GitError } from "../../git/base/errors";
import { readCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { type Event, eventSchema, isKnownEvent } from "../model/events";
import { decodeMessage, subjectOf } from "./commit-format";
import { type AnyEvent, readEventsIn } from "./journal-commit";

/** One commit of a journal, whose events have not been read yet. */
export interface JournalCommit {
  commit: string;
  /** Of its last event. */
  type: string;
  /** The fingerprint that sealed the state after that event. */
  seal?: string;
  /** Oldest first. */
  events(): AnyEvent[];
}

/** `commit` and `seal` are those of the commit that holds the event. */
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
    yield { commit, type: subjectOf(message), seal, events: () => readEventsIn(objects, commit, tree) };
    next = parents[0];
  }
}

/** Format 1 also stores the steps that a later event has replaced. Without them, a log reads alike in both formats. */
function withoutReplacedSteps(entries: readonly JournalEvent[]): JournalEvent[] {
  const isRunning = entries.at(-1)?.seal === undefined;
  const inForce = isRunning && entries.findLast(({ event }) => ["turn_begun", "tool_stepped"].includes(event.type));
  return entries.map((entry) => {
    const { event } = entry;
    return event.type === "tool_stepped" && entry !== inForce
      ? { ...entry, event: { ...event, steps: undefined } }
      : entry;
  });
}

/** Every event of a journal, oldest first. One from a later version is refused. */
export function readEvents(objects: ObjectStore, tip: string): JournalEvent[] {
  const schema = eventSchema();
  const entries = [...walkJournal(objects, tip)].reverse().flatMap(({ commit, seal, events }) =>
    events().map((stored) => {
      if (!isKnownEvent(stored.type))
        throw new GitError("unsupported", `The event in ${commit} is from a later mendcode.`, "Upgrade mendcode.");
      const parsed = schema.safeParse(stored);
      if (parsed.success) return { commit, event: parsed.data, seal };
      throw damaged(`The event in ${commit} is malformed at "${parsed.error.issues[0]?.path.join(".")}".`);
    }),
  );
  return withoutReplacedSteps(entries);
}
