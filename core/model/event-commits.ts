/** The ways in which an event names a session's commits. The table in `events.ts` picks one for each type of event. */
import type { RunningTurn, Span, TurnRecord, UndoGroup } from "./state";

/** What is to become of each commit that an event names. The project's own commits, such as its HEAD, are not mapped. */
export interface CommitMapping {
  commit(id: string): string;
  /** For a span's steps: a tree, or in format 1 a commit. Undefined drops them. */
  steps(id: string): string | undefined;
  /** The new commits hold no files, so each `hasSnapshot` becomes false. */
  dropsSnapshots?: boolean;
  /** The last word on each span, after its commits have been mapped. */
  span?(mapped: Span, original: Span): Span;
}

/** Properties and not methods, so that the compiler refuses an entry for an event that lacks its fields. */
export interface NamedCommits<Fields> {
  /** The fields that name commits, with every commit mapped. */
  map: (event: Fields, mapping: CommitMapping) => Partial<Fields>;
  /**
   * Those commits that the journal does not lead to yet. They become parents of the event's journal commit, in this
   * order, and only that keeps `git gc` from pruning them. Steps are kept apart from these.
   */
  toKeep: (event: Fields) => string[];
}

function mapSteps(steps: string | undefined, mapping: CommitMapping): string | undefined {
  return steps === undefined ? undefined : mapping.steps(steps);
}

function mapSpan(span: Span, mapping: CommitMapping): Span {
  const mapped = {
    ...span,
    base: mapping.commit(span.base),
    commit: mapping.commit(span.commit),
    steps: mapSteps(span.steps, mapping),
    hasSnapshot: span.hasSnapshot && !mapping.dropsSnapshots,
  };
  return mapping.span ? mapping.span(mapped, span) : mapped;
}

function mapTurn(turn: TurnRecord, mapping: CommitMapping): TurnRecord {
  const [first, ...later] = turn.spans;
  return { ...turn, spans: [mapSpan(first, mapping), ...later.map((span) => mapSpan(span, mapping))] };
}

export const NO_COMMITS = {
  map: (): Record<never, never> => ({}),
  toKeep: (): string[] => [],
};

export const COMMITS_OF_SPAN: NamedCommits<{ span: Span }> = {
  map: ({ span }, mapping) => ({ span: mapSpan(span, mapping) }),
  // A span's base is the parent of its commit, and so is kept with it.
  toKeep: ({ span }) => [span.commit],
};

export const COMMITS_OF_TIP: NamedCommits<{ tip: string }> = {
  map: ({ tip }, mapping) => ({ tip: mapping.commit(tip) }),
  toKeep: ({ tip }) => [tip],
};

export const COMMITS_OF_TURNS: NamedCommits<{ tip: string; turns: TurnRecord[] }> = {
  map: ({ tip, turns }, mapping) => ({
    tip: mapping.commit(tip),
    turns: turns.map((turn) => mapTurn(turn, mapping)),
  }),
  // The first commit of each turn is an ancestor of the tip.
  toKeep: ({ tip, turns }) => [tip, ...turns.flatMap(({ spans }) => spans.slice(1).map(({ commit }) => commit))],
};

export const COMMITS_OF_RUNNING_TURN: NamedCommits<{ turn: RunningTurn }> = {
  map: ({ turn }, mapping) => ({
    turn: {
      ...turn,
      base: mapping.commit(turn.base),
      steps: mapSteps(turn.steps, mapping),
      hasSnapshot: turn.hasSnapshot && !mapping.dropsSnapshots,
    },
  }),
  toKeep: ({ turn }) => [turn.base],
};

export const COMMITS_OF_STEPS: NamedCommits<{ steps?: string }> = {
  map: ({ steps }, mapping) => ({ steps: mapSteps(steps, mapping) }),
  toKeep: () => [],
};

export const COMMITS_OF_UNDO: NamedCommits<{ group: UndoGroup; tip: string }> = {
  map: ({ group, tip }, mapping) => ({
    group: { ...group, tip: mapping.commit(group.tip) },
    tip: mapping.commit(tip),
  }),
  // An undo moves between commits that earlier events keep.
  toKeep: () => [],
};
