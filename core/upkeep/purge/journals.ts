import { blobEntry } from "../../../git/objects/tree";
import type { Repository } from "../../../git/repository/repository";
import { type Change, isContent } from "../../../git/snapshot/compare";
import type { SnapshotEntry } from "../../../git/snapshot/view";
import type { Event } from "../../model/events";
import { mapCommits } from "../../model/events";
import { withTranscriptHash } from "../../model/fingerprint";
import { Journal } from "../../store/journal";
import { readEvents } from "../../store/journal-events";
import { readRestores } from "../../store/restore-log";
import { writeRestoreLog } from "../../store/restore-log-rewrite";
import { readTranscriptAt } from "../../store/turn-commit";
import type { CommitPurger } from "./commits";
import { blankDigest, scrubJson } from "./conversation";
import type { Scrubber } from "./scrubber";

function withNewCommits(event: Event, commits: CommitPurger, { objects }: Repository): Event {
  const mapped = mapCommits(event, {
    commit: commits.commit,
    steps: commits.commit,
    span: (span, old) =>
      span.commit === old.commit ? span : withTranscriptHash(span, readTranscriptAt(objects, span.commit)),
  });
  if (mapped.type !== "history_inherited" && mapped.type !== "turns_imported") return mapped;
  // In format 1, a purge stores `spans` as the last key of these records. No reader depends on it.
  return { ...mapped, turns: mapped.turns.map(({ spans, ...turn }) => ({ ...turn, spans })) };
}

function withBlankedDigest(event: Event, scrubber: Scrubber): Event {
  return "digest" in event && event.digest ? { ...event, digest: blankDigest(scrubber, event.digest) } : event;
}

/** The same events, less what is purged, folded into a new journal. Undefined if the session held none of it. */
export function rewriteJournal(old: Journal, scrubber: Scrubber, commits: CommitPurger): Journal | undefined {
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
  commits: CommitPurger,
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
