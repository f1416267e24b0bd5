import { blobEntry } from "../../../git/objects/tree";
import type { Repository } from "../../../git/repository/repository";
import { type Change, isContent } from "../../../git/snapshot/compare";
import type { SnapshotEntry } from "../../../git/snapshot/view";
import type { Event } from "../../model/events";
import { transcriptHash } from "../../model/fingerprint";
import type { Span } from "../../model/state";
import { Journal } from "../../store/journal";
import { readEvents } from "../../store/journal-events";
import { readRestores } from "../../store/restore-log";
import { writeRestoreLog } from "../../store/restore-log-rewrite";
import { readTranscriptAt } from "../../store/turn-commit";
import type { CommitRewriter } from "./commits";
import { blankDigest, scrubJson } from "./conversation";
import type { Scrubber } from "./scrubber";

function withNewCommits(event: Event, commits: CommitRewriter, { objects }: Repository): Event {
  const optional = (id: string | undefined) => id && commits.commit(id);
  const span = (old: Span): Span => {
    const commit = commits.commit(old.commit);
    const digest = commit === old.commit ? old.digest : transcriptHash(readTranscriptAt(objects, commit));
    return { ...old, base: commits.commit(old.base), commit, steps: optional(old.steps), digest };
  };
  switch (event.type) {
    case "history_inherited":
    case "turns_imported": {
      const turns = event.turns.map(({ spans: [first, ...late], ...turn }) => ({
        ...turn,
        spans: [span(first), ...late.map(span)] as [Span, ...Span[]],
      }));
      return { ...event, tip: commits.commit(event.tip), turns };
    }
    case "turn_begun":
      return { ...event, turn: { ...event.turn, base: commits.commit(event.turn.base) } };
    case "tool_stepped":
      return { ...event, steps: optional(event.steps) };
    case "turn_ended":
    case "turn_supplemented":
    case "turn_revised":
      return { ...event, span: span(event.span) };
    case "undone":
      return {
        ...event,
        tip: commits.commit(event.tip),
        group: { ...event.group, tip: commits.commit(event.group.tip) },
      };
    // No default, so that a new type of event has to say here whether it names commits.
    case "session_started":
    case "context_merged":
    case "rewound":
    case "redone":
    case "labelled":
    case "pinned":
    case "renamed":
    case "tagged":
    case "archived":
    case "restored":
    case "settle_rules_set":
    case "pull_request_linked":
    case "notes_written":
      return event;
  }
}

function withBlankedDigest(event: Event, scrubber: Scrubber): Event {
  return "digest" in event && event.digest ? { ...event, digest: blankDigest(scrubber, event.digest) } : event;
}

/** The same events, less what is purged, folded into a new journal. Undefined if the session held none of it. */
export function rewriteJournal(old: Journal, scrubber: Scrubber, commits: CommitRewriter): Journal | undefined {
  const { repository } = old;
  const events = readEvents(repository.objects, old.stored ?? "").map(({ event }) => event);
  const scrubbed = events.map((event) =>
    scrubJson(scrubber, withBlankedDigest(withNewCommits(event, commits, repository), scrubber)),
  );
  if (Bun.deepEquals(scrubbed, events)) return undefined;
  const journal = new Journal(repository, old.id);
  for (const event of scrubbed) journal.append(event);
  journal.stored = old.stored;
  return journal;
}

/** The restore log without what is purged, and how many safety copies held some. */
export function rewriteRestores(
  repository: Repository,
  scrubber: Scrubber,
  commits: CommitRewriter,
): { tip?: string; changed: number } {
  const rewrite = ({ path, from, to }: Change): Change[] => {
    const side = (entry: SnapshotEntry | undefined) =>
      isContent(entry) ? { ...entry, id: commits.blob(entry.id, path) } : entry;
    if (!scrubber.coversPath(path)) return [{ path: scrubber.name(path), from: side(from), to: side(to) }];
    for (const entry of [from, to]) if (isContent(entry)) commits.remove(blobEntry(entry.id), path);
    return [];
  };
  let changed = 0;
  const restores = Array.from(readRestores(repository), ({ plan, end }) => {
    const old = plan();
    const { reason, checkout } = old;
    const next = { ...old, ...scrubJson(scrubber, { reason, checkout }), writes: old.writes.flatMap(rewrite) };
    if (!Bun.deepEquals(next, old)) changed++;
    return { plan: next, end };
  });
  return { changed, tip: changed > 0 ? writeRestoreLog(repository.objects, restores) : undefined };
}
