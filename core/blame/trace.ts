/**
 * Follows lines back through the edits of all sessions, to the one that added each.
 *
 *     edit 1: ∅ → A      (the user: A → B)      edit 2: B → C      on disk: C
 *
 * Where an edit's result is the very version in hand, it is the next step. Otherwise something other than a turn
 * came between: the user, git, a merge, or a turn without a snapshot. Lines are then looked for in what each session
 * last left. Only an edit's own diff ever credits a line, so whatever arose in such a gap is nobody's.
 */
import type { ObjectStore } from "../../git/objects/store";
import type { Edit, EditLog } from "./edits";
import { linesOf, matchLines, matchReformatted, UNMATCHED } from "./lines";

/** How many sessions' versions, and how many vanished files, are compared at one gap. */
const MAX_SESSIONS = 16;
const MAX_VANISHED = 200;
const MAX_CACHED_BLOBS = 64;
/** As in git: a file counts as renamed if half of it is shared. */
const MIN_SIMILARITY = 0.5;

/** The file as it was at some time. */
export interface Version {
  path: string;
  blob: string;
  lines: readonly string[];
  /** The edit that began with it. Absent for the file on disk. */
  next?: Edit;
}

export interface TraceSources {
  objects: ObjectStore;
  edits: EditLog;
  /** How near a session is to the reader of a version. It decides between edits that explain it equally well. */
  nearness(session: string, version: Version): number;
  /** Whether a path existed beside a version, and when an edit's turn ended. */
  existsBeside(version: Version, path: string): boolean;
  existsAfter(edit: Edit, path: string): boolean;
}

/** A line that has no author yet: its index on disk, and in the version in hand. */
type Open = readonly [line: number, at: number];

interface Trail {
  version: Version;
  open: Open[];
  /** An edit that began after this time cannot have led to the version. */
  horizon: number;
  passed: Set<Edit>;
}

interface Candidate {
  edit: Edit;
  matches: Int32Array;
  count: number;
  similarity: number;
}

export class Tracer {
  private readonly blobs = new Map<string, string[]>();

  constructor(
    private readonly around: TraceSources,
    /** An edit that only changed a line's white space did not write it. */
    private readonly ignoresSpace = false,
  ) {}

  /** The edit that wrote each of the wanted lines, for those that one did. */
  trace(version: Version, wanted: readonly number[]): Map<number, Edit> {
    const authors = new Map<number, Edit>();
    const match = this.ignoresSpace ? matchReformatted : matchLines;
    const open = wanted.map((line): Open => [line, line]);
    const trails: Trail[] = [{ version, open, horizon: Number.POSITIVE_INFINITY, passed: new Set() }];
    for (let trail = trails.pop(); trail; trail = trails.pop()) {
      const steps = this.stepsFrom(trail);
      for (const [edit, carried] of steps) {
        const lines = this.lines(edit.before);
        const { kept, left } = carry(carried, match(this.lines(edit.after), lines));
        for (const [line] of left) authors.set(line, edit);
        if (kept.length === 0 || !edit.before) continue;
        trails.push({
          version: { path: edit.source, blob: edit.before, lines, next: edit },
          open: kept,
          horizon: Math.min(trail.horizon, edit.endedAt),
          passed: (steps.size > 1 ? new Set(trail.passed) : trail.passed).add(edit),
        });
      }
    }
    return authors;
  }

  /** The edits to go on with, each with the open lines that its result holds. */
  private stepsFrom(trail: Trail): Map<Edit, Open[]> {
    const { version } = trail;
    const same = this.around.edits.of(version.path).byResult.get(version.blob) ?? [];
    const [exact] = this.nearestFirst(
      same.filter((edit) => precedes(edit, trail)),
      version,
    );
    if (exact) return new Map([[exact, trail.open]]);
    const steps = new Map<Edit, Open[]>();
    let { open } = trail;
    for (const [rank, { edit, matches }] of this.candidates(trail).entries()) {
      const { kept, left } = carry(open, matches);
      // Blank lines and brackets are in every version, so they alone lead to none but the likeliest.
      const isTelling =
        rank === 0 || open.some(([, at]) => matches[at] !== UNMATCHED && /[\w\x80-\xff]/.test(version.lines[at] ?? ""));
      if (kept.length === 0 || !isTelling) continue;
      steps.set(edit, kept);
      open = left;
    }
    return steps;
  }

  /** What the version may have been made from, the most alike first. */
  private candidates(trail: Trail): Candidate[] {
    const { edits, existsBeside, existsAfter } = this.around;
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

  /** Each session's last word on a path. */
  private lastEdits(path: string, trail: Trail): Edit[] {
    const lists = this.around.edits.of(path).bySession.values();
    const last = new Set(lists.map((list) => list.findLast((edit) => precedes(edit, trail))));
    const written = [...last].filter((edit): edit is Edit => Boolean(edit?.after));
    return this.nearestFirst(written, trail.version).slice(0, MAX_SESSIONS);
  }

  private nearestFirst(edits: Edit[], version: Version): Edit[] {
    const nearness = ({ sessions }: Edit) => Math.max(...sessions.map((it) => this.around.nearness(it, version)));
    return edits.toReversed().sort((a, b) => nearness(b) - nearness(a) || b.author.at - a.author.at);
  }

  private compare({ lines }: Version, edit: Edit): Candidate {
    const older = this.lines(edit.after);
    const matches = matchReformatted(lines, older);
    const count = matches.reduce((sum, match) => sum + (match === UNMATCHED ? 0 : 1), 0);
    return { edit, matches, count, similarity: count / Math.max(1, lines.length, older.length) };
  }

  private lines(blob: string | null): string[] {
    if (!blob) return [];
    if (this.blobs.size > MAX_CACHED_BLOBS) this.blobs.clear();
    const lines = this.blobs.get(blob) ?? linesOf(this.around.objects.read(blob, "blob"));
    this.blobs.set(blob, lines);
    return lines;
  }
}

function precedes(edit: Edit, { horizon, passed }: Trail): boolean {
  return edit.author.at <= horizon && !passed.has(edit);
}

/** Moves open lines to their places in an older version. `left` are those that it lacks. */
function carry(open: readonly Open[], matches: Int32Array): { kept: Open[]; left: Open[] } {
  const [kept, left]: [Open[], Open[]] = [[], []];
  for (const [line, at] of open) {
    const match = matches[at] ?? UNMATCHED;
    if (match === UNMATCHED) left.push([line, at]);
    else kept.push([line, match]);
  }
  return { kept, left };
}
