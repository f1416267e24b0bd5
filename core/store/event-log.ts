/**
 * Reads a journal's events by number. Its commits lead only backward, so a cache keeps a *mark* for about every 256
 * events, and a read starts from the nearest mark above it.
 *
 * A mark counts only if the walk from the tip meets the newest one. A commit's id covers all that came before it, so
 * that proves the older marks too, and after a rewrite such as `purge` they are all dropped.
 */
import { readIfPresent, removeIfPresent, replaceFile } from "../../git/base/disk";
import * as is from "../../git/base/schema";
import type { Repository } from "../../git/repository/repository";
import { unlessUserError } from "../base/errors";
import type { Journal } from "./journal";
import type { AnyEvent } from "./journal-commit";
import { walkJournal } from "./journal-events";

const EVENTS_PER_MARK = 256;

/** `last` is the number of the commit's last event. */
const Mark = is.object({ commit: is.string(), last: is.number() });
type Mark = is.Infer<typeof Mark>;

/** One commit's events, oldest first. */
export interface Batch extends Mark {
  events: AnyEvent[];
}

function marksFile({ cacheDir }: Repository, session: string): string {
  return `${cacheDir}/events/${session}`;
}

export function forgetMarks(repository: Repository, session: string): void {
  removeIfPresent(marksFile(repository, session));
}

export class EventLog {
  /** Newest first. */
  private marks: Mark[] | undefined;

  constructor(private readonly journal: Journal) {}

  /** The commit that holds event `seq`, then all before it. Events are numbered from 1. */
  *batchesBackFrom(seq: number): Generator<Batch> {
    const { tip, state } = this.journal;
    if (!tip) return;
    const newest = { commit: tip, last: state.events };
    const start = state.events - seq > EVENTS_PER_MARK ? this.markAbove(newest, seq) : newest;
    for (const batch of this.walk(start)) if (batch.last - batch.events.length < seq) yield batch;
  }

  private *walk(start: Mark): Generator<Batch> {
    let { last } = start;
    for (const { commit, events: read } of walkJournal(this.journal.repository.objects, start.commit)) {
      const events = read();
      yield { commit, last, events };
      last -= events.length;
    }
  }

  /** The oldest mark at or after event `seq`. It adds the marks that are missing down to there. */
  private markAbove(newest: Mark, seq: number): Mark {
    const stored = this.marks ?? this.readMarks();
    const marks = this.marks ? [...stored] : this.caughtUp(newest, stored, seq);
    const oldest = marks.at(-1) ?? newest;
    for (const { commit, last } of oldest.last - seq > EVENTS_PER_MARK ? this.walk(oldest) : []) {
      if (last < seq) break;
      if (crosses(marks.at(-1) ?? newest, last)) marks.push({ commit, last });
    }
    if (!Bun.deepEquals(marks, stored)) this.writeMarks(marks);
    this.marks = marks;
    return marks.findLast(({ last }) => last >= seq) ?? newest;
  }

  /** The marks for what has been added since `stored` were made, and then those, if they still hold. */
  private caughtUp(newest: Mark, stored: readonly Mark[], seq: number): Mark[] {
    const [known] = stored;
    const added: Mark[] = [];
    for (const { commit, last } of this.walk(newest)) {
      if (commit === known?.commit) return [...added, ...stored];
      if (last <= (known?.last ?? seq)) break;
      if (crosses(added.at(-1) ?? newest, last)) added.push({ commit, last });
    }
    return added;
  }

  private readMarks(): Mark[] {
    const text = unlessUserError(() => readIfPresent(marksFile(this.journal.repository, this.journal.id)));
    return is.array(Mark).safeParse(Bun.JSONL.parseChunk(text?.toString() ?? "").values[0]).data ?? [];
  }

  /** A repository that cannot be written is read without them. */
  private writeMarks(marks: readonly Mark[]): void {
    unlessUserError(() => replaceFile(marksFile(this.journal.repository, this.journal.id), JSON.stringify(marks)));
  }
}

/**
 * Whether a commit whose last event is `last` is the first below a multiple of 256, on the way down from `above`. The
 * tip never is, so it gets no mark: a turn's next event replaces it.
 */
function crosses(above: Mark, last: number): boolean {
  return Math.floor(last / EVENTS_PER_MARK) < Math.floor(above.last / EVENTS_PER_MARK);
}
