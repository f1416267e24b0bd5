import type { Repository } from "../../../git/repository/repository";
import type { Event } from "../../model/events";
import { mapCommits } from "../../model/events";
import { withTranscriptHash } from "../../model/fingerprint";
import { Journal } from "../../store/journal";
import { readEvents } from "../../store/journal-events";
import { readTranscriptAt } from "../../store/turn-commit";
import type { CommitPurger } from "./commits";
import { blankDigest, scrubJson } from "./conversation";
import type { Scrubber } from "./scrubber";

function withNewCommits(event: Event, commits: CommitPurger, { objects }: Repository): Event {
  return mapCommits(event, {
    commit: commits.commit,
    steps: commits.steps,
    span: (span, old) =>
      span.commit === old.commit ? span : withTranscriptHash(span, readTranscriptAt(objects, span.commit)),
  });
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
