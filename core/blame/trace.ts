/**
 * Follows lines back through the edits of all sessions, to the one that added each.
 *
 *     edit 1: ∅ → A      (the user: A → B)      edit 2: B → C      on disk: C
 *
 * The file on disk is exactly what edit 2 left, so the lines that edit 2 added are credited to it, and the rest are
 * followed into B. No edit left B: there is a gap, made by the user, git, a merge or a turn without a snapshot. The
 * lines are then looked for in the version that each session last left, here A. Only an edit's own diff ever credits
 * a line, so a line that was added in a gap has no author.
 */

import { isTelling, linesOf, matchLines, UNMATCHED } from "../../git/diff/line-matches";
import { matchReformatted, matchRewritten } from "../../git/diff/reformatted";
import type { ObjectStore } from "../../git/objects/store";
import type { Edit, EditLog } from "./edits";

/** How many sessions' versions, and how many vanished files, are compared at one gap. */
const MAX_SESSIONS = 16;
const MAX_VANISHED = 200;
const MAX_CACHED_BLOBS = 64;
/** As in git: a file counts as renamed if half of it is shared. */
const MIN_SIMILARITY = 0.5;

/** The file as it was at some time. */
export interface FileVersion {
  path: string;
  blob: string;
  lines: readonly string[];
  /** The edit that changed this version into the next. Absent for the file on disk. */
  next?: Edit;
}

export interface TraceSources {
  objects: ObjectStore;
  edits: EditLog;
  /** Higher for a session that more likely left `version`. It breaks ties between edits with equally good results. */
  nearness(session: string, version: FileVersion): number;
  /** Whether `path` existed at the same time as `version`. */
  existsBeside(version: FileVersion, path: string): boolean;
  /** Whether `path` existed when the edit's turn ended. */
  existsAfter(edit: Edit, path: string): boolean;
}

/** A line that has no author yet: its position in the file on disk, and in the version being examined. */
type OpenLine = readonly [line: number, at: number];

/** Lines that have been followed back as far as one version. */
interface Trail {
  version: FileVersion;
  open: OpenLine[];
  /** An edit that began after this time cannot have led to the version. */
  horizon: number;
  /** The edits already followed, which are never followed twice. */
  passed: Set<Edit>;
}

interface Candidate {
  edit: Edit;
  matches: Int32Array;
  count: number;
  similarity: number;
}

export interface TraceOptions {
  /** Which of an edit's lines it did not write. By default, those that are just as they were. */
  match?(newer: readonly string[], older: readonly string[], path: string): Int32Array;
  /** Such an edit wrote nothing. A line that it changed is followed into the line that it replaced. */
  isIgnored?(edit: Edit): boolean;
  /** A line that was changed in a gap is followed in the same way. */
  followsHandEdits?: boolean;
}

/** An edit that wrote a line: where the line is in its result, and the trail that led to it. */
interface Writing {
  line: number;
  at: number;
  edit: Edit;
  trail: Trail;
}

export class Tracer {
  private readonly blobs = new Map<string, string[]>();

  constructor(
    private readonly sources: TraceSources,
    private readonly options: TraceOptions = {},
  ) {}

  /**
   * The edit that wrote each wanted line, by the line's position. A line that no edit wrote is left out. The version
   * was there at the time `horizon`.
   */
  trace(version: FileVersion, wanted: readonly number[], horizon = Number.POSITIVE_INFINITY): Map<number, Edit> {
    const open = wanted.map((line): OpenLine => [line, line]);
    const writings = this.follow({ version, open, horizon, passed: new Set() });
    return new Map(writings.map(({ line, edit }) => [line, edit]));
  }

  /** The edit that wrote a line, the one that wrote the line which that replaced, and so on. */
  chain(version: FileVersion, line: number): Edit[] {
    const edits: Edit[] = [];
    let trail: Trail | undefined = {
      version,
      open: [[line, line]],
      horizon: Number.POSITIVE_INFINITY,
      passed: new Set(),
    };
    while (trail) {
      const [found]: Writing[] = [...this.follow(trail)];
      if (!found) break;
      const { edit, at } = found;
      edits.push(edit);
      const { kept } = carry([[line, at]], matchRewritten(this.lines(edit.after), this.lines(edit.before)));
      trail = this.trailBefore(edit, kept, found.trail);
    }
    return edits;
  }

  lines(blob: string | null): string[] {
    if (!blob) return [];
    if (this.blobs.size > MAX_CACHED_BLOBS) this.blobs.clear();
    return this.blobs.getOrInsertComputed(blob, () => linesOf(this.sources.objects.read(blob, "blob")));
  }

  private *follow(start: Trail): Generator<Writing> {
    const { match = matchLines, isIgnored } = this.options;
    const trails = [start];
    for (let trail = trails.pop(); trail; trail = trails.pop()) {
      const steps = this.stepsFrom(trail);
      for (const [edit, carried] of steps) {
        const isAuthor = !isIgnored?.(edit);
        const [newer, older] = [this.lines(edit.after), this.lines(edit.before)];
        const { kept, left } = carry(carried, isAuthor ? match(newer, older, edit.path) : matchRewritten(newer, older));
        if (isAuthor) for (const [line, at] of left) yield { line, at, edit, trail };
        const next = this.trailBefore(edit, kept, steps.size > 1 ? { ...trail, passed: new Set(trail.passed) } : trail);
        if (next) trails.push(next);
      }
    }
  }

  /** Goes on in the version that an edit found. Undefined if no line does. */
  private trailBefore(edit: Edit, open: OpenLine[], { horizon, passed }: Trail): Trail | undefined {
    if (open.length === 0 || !edit.before) return undefined;
    return {
      version: { path: edit.source, blob: edit.before, lines: this.lines(edit.before), next: edit },
      open,
      horizon: Math.min(horizon, edit.endedAt),
      passed: passed.add(edit),
    };
  }

  /** The edits to go on with, each with the open lines that its result holds. */
  private stepsFrom(trail: Trail): Map<Edit, OpenLine[]> {
    const { version } = trail;
    const same = this.sources.edits.of(version.path).byResult.get(version.blob) ?? [];
    const [exact] = this.nearestFirst(
      same.filter((edit) => precedes(edit, trail)),
      version,
    );
    if (exact) return new Map([[exact, trail.open]]);
    const steps = new Map<Edit, OpenLine[]>();
    let { open } = trail;
    for (const [rank, { edit, matches }] of this.candidates(trail).entries()) {
      const { kept, left } = carry(open, matches);
      // Blank lines and brackets are in every version. So any candidate but the best must match a line with a word.
      const counts = rank === 0 || open.some(([, at]) => matches[at] !== UNMATCHED && isTelling(version.lines[at]));
      if (kept.length === 0 || !counts) continue;
      steps.set(edit, kept);
      open = left;
    }
    return steps;
  }

  /** What the version may have been made from, the most alike first. */
  private candidates(trail: Trail): Candidate[] {
    const { edits, existsBeside, existsAfter } = this.sources;
    const { version } = trail;
    const { path } = version;
    const under = (names: readonly string[]) => names.flatMap((name) => this.lastEdits(name, trail));
    const compared = (found: Edit[]) => found.map((edit) => this.compare(version, edit));
    const isAlike = ({ similarity }: Candidate) => similarity >= MIN_SIMILARITY;
    const found = [...compared(under([path])), ...compared(under(edits.of(path).formerNames)).filter(isAlike)];
    if (!found.some(isAlike)) {
      // A rename that no turn made: the old name is gone now, and the new one was not there then.
      const vanished = edits
        .paths()
        .values()
        .filter((name) => name !== path && !existsBeside(version, name))
        .take(MAX_VANISHED);
      found.push(...compared(under([...vanished])).filter((it) => isAlike(it) && !existsAfter(it.edit, path)));
    }
    return found.sort((a, b) => b.count - a.count);
  }

  /** Each session's last edit of `path` before the trail's version, unless that edit deleted the file. */
  private lastEdits(path: string, trail: Trail): Edit[] {
    const lists = this.sources.edits.of(path).bySession.values();
    const last = new Set(lists.map((list) => list.findLast((edit) => precedes(edit, trail))));
    const written = [...last].filter((edit): edit is Edit => Boolean(edit?.after));
    return this.nearestFirst(written, trail.version).slice(0, MAX_SESSIONS);
  }

  private nearestFirst(edits: Edit[], version: FileVersion): Edit[] {
    const nearness = ({ sessions }: Edit) => Math.max(...sessions.map((it) => this.sources.nearness(it, version)));
    return edits.toReversed().sort((a, b) => nearness(b) - nearness(a) || b.author.at - a.author.at);
  }

  private compare({ lines }: FileVersion, edit: Edit): Candidate {
    const older = this.lines(edit.after);
    const matches = matchReformatted(lines, older);
    const count = matches.reduce((sum, match) => sum + (match === UNMATCHED ? 0 : 1), 0);
    const similarity = count / Math.max(1, lines.length, older.length);
    return { edit, matches: this.options.followsHandEdits ? matchRewritten(lines, older) : matches, count, similarity };
  }
}

function precedes(edit: Edit, { horizon, passed }: Trail): boolean {
  return edit.author.at <= horizon && !passed.has(edit);
}

/** Moves open lines to their places in an older version. `left` are the lines that the older version lacks. */
function carry(open: readonly OpenLine[], matches: Int32Array): { kept: OpenLine[]; left: OpenLine[] } {
  const kept: OpenLine[] = [];
  const left: OpenLine[] = [];
  for (const [line, at] of open) {
    const match = matches[at] ?? UNMATCHED;
    if (match === UNMATCHED) left.push([line, at]);
    else kept.push([line, match]);
  }
  return { kept, left };
}
