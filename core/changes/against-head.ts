/**
 * One text's edits, measured against what HEAD has of it: which are committed, which are still to be, and what HEAD
 * becomes with some of them. An edit has an *effect* on each line that it added or removed, which counts unless a later
 * edit has taken it back for good:
 *
 *   a turn's line is then   by                          so it is
 *   deleted, or put back    the user, or a review       in no commit
 *   rewritten               the user                    committed as the turn wrote it
 *   rewritten               a review, or a formatter    committed in its new form
 *   deleted or rewritten    a turn that is not in HEAD  committed, until that turn is
 */
import { distance } from "../../git/diff/text";
import { type Edit, Weave, type WovenLine } from "../../git/merge/weave";

/** A version of the text, and the turn that made it. */
export interface State {
  /** Equal for equal contents. */
  id: string;
  read(): Buffer;
  turn?: number;
}

export interface TurnFacts {
  /** It is the user's decision about other turns' work, as a review or a revert is. */
  isRevert(turn: number): boolean;
  /** None of it is in HEAD. */
  isOpen(turn: number): boolean;
}

interface Effect {
  line: WovenLine;
  adds: boolean;
}

interface Verdict {
  effects: Effect[];
  /** One of the effects is not in HEAD. */
  isPending: boolean;
  /** It adds more lines to HEAD than it takes out. */
  writesAnew: boolean;
  /** The user has thrown away all that it added, or all that became of that. */
  isOverruled: boolean;
  /** HEAD has lines that it wrote, or that were made from those. */
  livesOn: boolean;
}

/** The edit builds on lines that HEAD lacks. */
export class Inseparable extends Error {
  constructor(
    readonly turn: number,
    /** The turns that wrote them, oldest first. Empty if someone else did. */
    readonly needs: number[],
  ) {
    super(`turn ${turn} cannot be separated`);
  }
}

/** The edit that touched a line after this one. A stash and its pop, which cancel out, are passed over. */
function editAfter({ events }: WovenLine, edit: Edit): Edit | undefined {
  const isNoTurns = (at: number) => events[at] !== undefined && events[at].turn === undefined;
  let at = events.indexOf(edit) + 1;
  while (isNoTurns(at) && isNoTurns(at + 1)) at += 2;
  return events[at];
}

/** The edit that had added a line when `later` was made: the last turn's, or else the first. None for an original line. */
function adderOf({ events, isOriginal }: WovenLine, later: Edit): Edit | undefined {
  const additions = events.filter(({ version }, at) => version < later.version && at % 2 === (isOriginal ? 1 : 0));
  return additions.findLast(({ turn }) => turn !== undefined) ?? additions[0];
}

export class AgainstHead {
  private readonly weave: Weave;
  private readonly inHead: ReadonlySet<WovenLine>;
  /** The lines of the commits that have been planned so far. */
  private readonly planned: Set<WovenLine>;
  private readonly verdicts = new Map<Edit | undefined, Verdict>();
  private readonly taken = new Set<Edit>();
  /** The last version with which someone else put the text back as HEAD has it. */
  private readonly resetAt: number;

  /** The last of the `states` is the one on disk. */
  constructor([first, ...later]: readonly [State, ...State[]], head: State) {
    this.weave = new Weave(first.read());
    const versions = [first];
    for (const state of later) {
      if (state.id === versions.at(-1)?.id) continue;
      this.weave.advance(state.read(), state.turn);
      versions[this.weave.version] = state;
    }
    const content = head.read();
    let near = versions.findLastIndex(({ id }) => id === head.id);
    if (near < 0) {
      const distances = versions.map((state) => distance(state.read(), content));
      near = distances.indexOf(distances.reduce((least, it) => Math.min(least, it)));
    }
    this.inHead = this.weave.linesOf(content, near);
    this.planned = new Set(this.inHead);
    this.resetAt = versions.findLastIndex(({ id, turn }) => id === head.id && turn === undefined);
  }

  /** Call it before the other methods, and again once more is known of the turns. */
  judge(facts: TurnFacts): void {
    for (const edit of this.weave.edits.toReversed()) this.verdicts.set(edit, this.verdictOn(edit, facts));
  }

  /** The turns of which HEAD lacks something, and those of which it has something. */
  standing(): { pending: number[]; committed: number[] } {
    const turnsWhere = (holds: (verdict: Verdict) => boolean) =>
      [...this.verdicts].flatMap(([edit, verdict]) => (edit?.turn !== undefined && holds(verdict) ? edit.turn : []));
    return {
      pending: turnsWhere(({ isPending }) => isPending),
      committed: turnsWhere(({ isPending, livesOn }) => !isPending && livesOn),
    };
  }

  /** Adds these turns' edits to the plan, and returns the turns that changed it. Throws `Inseparable`. */
  take(turns: ReadonlySet<number>, facts: TurnFacts): number[] {
    const changers: number[] = [];
    for (const edit of this.weave.edits) {
      const isChosen = edit.turn !== undefined && turns.has(edit.turn);
      if (this.taken.has(edit) || !(isChosen || this.amendsPlan(edit, facts))) continue;
      this.taken.add(edit);
      const due = this.verdicts.get(edit)?.effects.filter(({ line, adds }) => adds !== this.planned.has(line)) ?? [];
      if (due.some(({ adds }) => adds) && this.missingFor(edit).length > 0)
        throw new Inseparable(edit.turn ?? 0, this.needsOf(edit));
      for (const { line, adds } of due) this.planned[adds ? "add" : "delete"](line);
      if (due.length > 0 && edit.turn !== undefined) changers.push(edit.turn);
    }
    return changers;
  }

  plannedText(): Buffer {
    return this.weave.textOf(this.planned);
  }

  /** How many of the planned lines the user has rewritten since. */
  countRewritten(): number {
    const isRewritten = (line: WovenLine) => line.events.length % 2 === 0 && line.events.at(-1)?.turn === undefined;
    return [...this.planned.difference(this.inHead)].filter((line) => !line.isOriginal && isRewritten(line)).length;
  }

  private verdictOn(edit: Edit, facts: TurnFacts): Verdict {
    const { inHead, verdicts } = this;
    const after = (line: WovenLine) => editAfter(line, edit);
    const isUsers = ({ turn }: Edit) => turn === undefined || facts.isRevert(turn);
    const discards = (later: Edit | undefined) =>
      later !== undefined && (isUsers(later) ? !this.rewrites(later, edit) : verdicts.get(later)?.isOverruled === true);
    const counts = ({ line, adds }: Effect) => {
      const later = after(line);
      if (!later || discards(later)) return !later;
      if (isUsers(later)) return adds;
      return verdicts.get(later)?.isPending || (later.version > this.resetAt && facts.isOpen(later.turn ?? 0));
    };
    const isOverruled = edit.added.length > 0 && edit.added.every((line) => discards(after(line)));
    const all = [
      ...edit.added.map((line) => ({ line, adds: true })),
      ...edit.removed.map((line) => ({ line, adds: false })),
    ];
    const effects = isOverruled ? [] : all.filter(counts);
    // To put an old line back is no sign of what it replaced.
    const written = edit.added.filter(
      (line) => edit.turn !== undefined || (!line.isOriginal && line.events[0] === edit),
    );
    const livesOn =
      edit.added.length === 0
        ? edit.turn !== undefined && edit.removed.every((line) => !inHead.has(line))
        : written.some((line) => inHead.has(line) || verdicts.get(after(line))?.livesOn === true);
    const due = effects.filter(({ line, adds }) => adds !== inHead.has(line));
    const writesAnew = due.filter(({ adds }) => adds).length > due.filter(({ adds }) => !adds).length;
    return { effects, isOverruled, livesOn, writesAnew, isPending: due.length > 0 };
  }

  /** Whether the user's edit put lines of its own in the place of an earlier edit's, and did not just take that back. */
  private rewrites(users: Edit, earlier: Edit): boolean {
    const [replaced] = earlier.removed;
    return this.verdicts.get(users)?.writesAnew === true && !(replaced && editAfter(replaced, earlier) === users);
  }

  /** Whether it is a review's or a formatter's change to lines that the plan adds. */
  private amendsPlan({ turn, added, removed }: Edit, facts: TurnFacts): boolean {
    const isPlannedAnew = (line: WovenLine) => this.planned.has(line) && !this.inHead.has(line);
    if (turn !== undefined)
      return facts.isRevert(turn) && removed.some(isPlannedAnew) && removed.every((line) => this.planned.has(line));
    return added.length > 0 && added.every(({ formerly }) => formerly) && removed.every(isPlannedAnew);
  }

  /** The lines that an edit replaces, or in whose midst it writes, and that the plan lacks. */
  private missingFor(edit: Edit): WovenLine[] {
    const { removed, above, below } = edit;
    const isMissing = (line: WovenLine) => !this.planned.has(line);
    if (removed.length > 0) return removed.filter(isMissing);
    if (!above || !below || !isMissing(above) || !isMissing(below)) return [];
    return adderOf(above, edit) === adderOf(below, edit) ? [above, below] : [];
  }

  private needsOf(edit: Edit): number[] {
    const needed = new Set([edit]);
    for (const next of needed) {
      for (const line of this.missingFor(next)) {
        const adder = adderOf(line.formerly ?? line, next);
        if (adder?.turn === undefined || this.taken.has(adder)) return [];
        needed.add(adder);
      }
    }
    const turns = new Set(
      needed.values().flatMap(({ turn }) => (turn === undefined || turn === edit.turn ? [] : [turn])),
    );
    return [...turns].sort((a, b) => a - b);
  }
}
