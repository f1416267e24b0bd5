/**
 * A session's state: one small `SessionState`, and one record per turn. The schemas are loose, so that fields which a
 * later version adds are carried along and not dropped.
 */

import * as is from "../../git/base/schema";
import { MARKS } from "./authorship";
import { Activity } from "./calls";
import { Digest } from "./digest";
import { ORGANISATION } from "./organisation";
import { joinSubAgents } from "./sub-agents";
import { Outcome, overlayItems, type Transcript, Usage } from "./transcript";

export const ProjectHead = is.object({ commit: is.optional(is.string()), branch: is.optional(is.string()) });
export type ProjectHead = is.Infer<typeof ProjectHead>;

/** Where git stood at a turn's latest snapshot. The first three fields are a `GitPosition`. */
export const GitProgress = is.object({
  commit: is.optional(is.string()),
  logSize: is.optional(is.number()),
  unfinished: is.optional(is.string()),
  /** The stashes from before the turn that are still there. */
  stashes: is.optional(is.array(is.string())),
  /** The stashes from before the turn that were popped or applied during it. */
  popped: is.optional(is.array(is.string())),
  /** The stashes made during the turn that are still there. One without a mark is surely the turn's own. */
  stashed: is.optional(is.array(is.object({ commit: is.string(), mark: is.optional(is.oneOf(MARKS)) }))),
  /** The commits that the turn has made. */
  made: is.optional(is.array(is.string())),
});
export type GitProgress = is.Infer<typeof GitProgress>;

export const TurnKind = is.oneOf(["turn", "revert", "merge"]);
export type TurnKind = is.Infer<typeof TurnKind>;

/** A stretch of work: the commit in which it began, the one that holds its result, and the snapshots between. */
export const Span = is.looseObject({
  base: is.string(),
  commit: is.string(),
  /** The tree of its steps. In format 1, the newest of a chain of commits that leads back to `base`. */
  steps: is.optional(is.string()),
  hasSnapshot: is.boolean(),
  /** The `transcriptHash` of the commit's transcript. Use it through the functions in `fingerprint.ts`. */
  digest: is.string(),
  /** Only on a revision, whose conversation and native rows replace those of all the spans before it. */
  revisedAt: is.optional(is.number()),
  /** The identity of the worktree in which it ran. Format 1 has neither this nor `git`. */
  worktree: is.optional(is.string()),
  git: is.optional(GitProgress),
  /** True or absent. A command of the turn may still have been running at its end. */
  leftRunning: is.optional(is.boolean()),
});
export type Span = is.Infer<typeof Span>;

/** The fork that a merge turn merged, and the ids of the fork's turns that it brought. */
export const Merged = is.object({
  session: is.string(),
  turns: is.array(is.string()),
  /** Those whose changes were in the files already, and so are not among the merge turn's own. */
  kept: is.optional(is.array(is.string())),
});
export type Merged = is.Infer<typeof Merged>;

export const TurnRecord = is.looseObject({
  number: is.number(),
  turnId: is.string(),
  kind: TurnKind,
  /** The live turn before this one when it began, or 0. */
  previous: is.number(),
  at: is.number(),
  endedAt: is.number(),
  preview: is.string(),
  agent: is.string(),
  model: is.optional(is.string()),
  outcome: Outcome,
  usage: Usage,
  /** The project's HEAD when the turn began and when it ended. */
  project: ProjectHead,
  projectAfter: ProjectHead,
  /** The turn commit, then each supplement and revision. */
  spans: is.oneOrMore(Span),
  undone: is.boolean(),
  /** Set if the turn is partly undone: the files are as they were before this tool call, counted from 1. */
  part: is.optional(is.number()),
  label: is.optional(is.string()),
  merged: is.optional(Merged),
  /** The agent's own id for the prompt. */
  promptId: is.optional(is.string()),
  /** True or absent. Some earlier turn was undone, and the agent's conversation did not hold it when this one began. */
  forgotUndone: is.optional(is.boolean()),
  /** True or absent. The user dropped it from the conversation inside the agent. Its files and commit stay. */
  rewound: is.optional(is.boolean()),
  /** The forks that have made it live after it was undone, oldest first. */
  revivedBy: is.optional(is.array(is.string())),
  /** Only on an imported turn: what names it in its source, so that importing again does not add it twice. */
  imported: is.optional(is.string()),
});
export type TurnRecord = is.Infer<typeof TurnRecord>;

export const RunningTurn = is.looseObject({
  number: is.number(),
  turnId: is.string(),
  kind: TurnKind,
  /** More work on a turn that has already ended. It will become a supplement. */
  continues: is.boolean(),
  at: is.number(),
  preview: is.string(),
  agent: is.string(),
  /** The agent's own id for the prompt. */
  promptId: is.optional(is.string()),
  /** As in `TurnRecord`. */
  forgotUndone: is.optional(is.boolean()),
  project: ProjectHead,
  base: is.string(),
  hasSnapshot: is.boolean(),
  steps: is.optional(is.string()),
  activity: Activity,
  git: is.optional(GitProgress),
});
export type RunningTurn = is.Infer<typeof RunningTurn>;

/** What one undo took back. */
export const UndoGroup = is.looseObject({
  /** Oldest first. */
  turns: is.array(is.number()),
  /** For an undo of part of a turn: the turn, its first undone call, and the `part` that the turn had before. */
  part: is.optional(is.object({ turn: is.number(), call: is.number(), before: is.optional(is.number()) })),
  keepFiles: is.boolean(),
  /** The session's newest commit before the undo. */
  tip: is.string(),
  /** The safety copy that this machine made. */
  copy: is.optional(is.string()),
  /** Paths that the undo found merged already, and so left. Redo leaves them too. */
  untouched: is.optional(is.array(is.string())),
  /** Waiting digests that went with the undone merges. */
  digests: is.optional(is.array(Digest)),
});
export type UndoGroup = is.Infer<typeof UndoGroup>;

/** How far the agent's log has been read. `message` is the last reply whose usage was counted. */
export const LogCursor = is.object({ log: is.string(), offset: is.number(), message: is.optional(is.string()) });
export type LogCursor = is.Infer<typeof LogCursor>;

export const Parent = is.object({
  session: is.string(),
  atTurn: is.number(),
  /** The parent's own ancestors, nearest first. */
  above: is.optional(is.array(is.string())),
  /** Only on a fork made by `fanout`: the id that all the forks of that fan-out share. */
  fanout: is.optional(is.string()),
  /** Only on a fork made by `push` or `fetch`: the session that went two ways, and after how many events of work. */
  diverged: is.optional(is.object({ session: is.string(), after: is.number() })),
});

/** `format` is the agent whose log it was, or `mendcode`. `id` is the session's id there. */
export const ImportSource = is.looseObject({
  format: is.string(),
  id: is.string(),
  directory: is.optional(is.string()),
});
export type ImportSource = is.Infer<typeof ImportSource>;

export const SessionState = is.looseObject({
  format: is.number(),
  id: is.string(),
  /** How many events the journal holds. */
  events: is.number(),
  createdAt: is.number(),
  updatedAt: is.number(),
  /** The title that the user gave, and the first prompt, which stands in for one. */
  title: is.optional(is.string()),
  firstPrompt: is.optional(is.string()),
  parent: is.optional(Parent),
  /** The commit at which a fork left its parent. */
  branchPoint: is.optional(is.string()),
  /** True or absent. The session's agent may not write. */
  readOnly: is.optional(is.boolean()),
  /** True or absent. The session's agent was given a digest of the inherited turns, and not the turns themselves. */
  isHandoff: is.optional(is.boolean()),
  /** What goes to the model with the next prompt, oldest first. */
  digests: is.optional(is.array(Digest)),
  /** The ids of other sessions' turns whose conversation alone was merged. */
  contextMerged: is.optional(is.array(is.string())),
  /** The ids of turns that are not live here, but whose files were kept by `--keep-files`. */
  keptTurns: is.optional(is.array(is.string())),
  ...ORGANISATION,
  /** Where an imported session came from. */
  origin: is.optional(ImportSource),
  /** The newest live commit: what the session's ref names. */
  tip: is.optional(is.string()),
  /** The newest live turn, or 0. */
  last: is.number(),
  liveTurns: is.number(),
  nextNumber: is.number(),
  running: is.optional(RunningTurn),
  /** The last group is the next to be redone. */
  redo: is.array(UndoGroup),
  /** Of this session's own turns, undone ones included. */
  usage: Usage,
  /** The highest `‹secret:N›` in use. */
  secrets: is.number(),
  cursor: is.optional(LogCursor),
  /** The hashes of all turn records, combined in a way that one record's change can update. */
  turnsHash: is.string(),
});
export type SessionState = is.Infer<typeof SessionState>;

export interface Session {
  state: SessionState;
  turn(number: number): TurnRecord | undefined;
}

/** Whether the session is a fork that has neither begun a turn nor undone one. */
export function isNewFork({ parent, running, nextNumber, tip, branchPoint }: SessionState): boolean {
  return parent !== undefined && !running && nextNumber === parent.atTurn + 1 && tip === branchPoint;
}

export function titleOf(state: SessionState): string {
  return state.title ?? state.firstPrompt ?? "";
}

/** Newest first. */
export function* liveTurns(session: Session, from = session.state.last): Generator<TurnRecord> {
  for (
    let turn = session.turn(from);
    turn;
    turn = turn.previous < turn.number ? session.turn(turn.previous) : undefined
  )
    yield turn;
}

/** The commit that holds the files as the turn last left them. */
export function lastCommitOf({ spans }: TurnRecord): string {
  return (spans.findLast((span) => span.hasSnapshot) ?? spans[0]).commit;
}

/** Whether a command of the turn may have been running at the turn's last snapshot. */
export function hasLeftRunning({ spans }: TurnRecord): boolean {
  return spans.findLast((span) => span.hasSnapshot)?.leftRunning === true;
}

/** Whether a command of the turn may have run at a time that none of its spans covers. */
export function ranUnrecorded({ spans }: TurnRecord): boolean {
  const recorded = spans.filter((span) => span.hasSnapshot);
  return recorded.some(({ leftRunning, commit }, position) => leftRunning && recorded[position + 1]?.base !== commit);
}

/** The spans that make up the conversation as it reads now: the newest revision, if there is one, and all after it. */
export function currentSpans({ spans }: TurnRecord): [Span, ...Span[]] {
  const from = spans.findLastIndex(({ revisedAt }) => revisedAt !== undefined);
  return [spans[from] ?? spans[0], ...spans.slice(Math.max(from, 0) + 1)];
}

/** A turn's transcript as last revised, with its supplements laid over it. `read` gives the transcript in a commit. */
export function wholeTranscript(turn: TurnRecord, read: (commit: string) => Transcript): Transcript {
  const { usage, model, outcome } = turn;
  const [first, ...supplements] = currentSpans(turn);
  const whole = { ...read(first.commit), usage, model };
  for (const { commit } of supplements) {
    const late = read(commit);
    whole.items = overlayItems(whole.items, late.items);
    if (late.subAgents) whole.subAgents = [...(whole.subAgents ?? []), ...late.subAgents];
    whole.paths = whole.paths.concat(late.paths);
    // A turn that was imported while it ran gets its ending late.
    if (whole.outcome !== outcome && late.outcome === outcome) Object.assign(whole, { outcome, error: late.error });
  }
  if (whole.subAgents) whole.subAgents = joinSubAgents(whole.subAgents);
  return whole;
}

/** When each revision of these turns was made. */
export function revisionTimes(turns: Iterable<TurnRecord>): number[] {
  return Array.from(turns).flatMap(({ spans }) => spans.flatMap(({ revisedAt }) => revisedAt ?? []));
}
