/**
 * A session's state: a small head, and one record per turn. The schemas are loose, so that fields
 * which a later version adds are carried along and not dropped.
 */

import * as z from "zod/mini";
import { Digest } from "./digest";
import { ORGANISATION } from "./organisation";
import { Outcome, Usage } from "./transcript";

export const Project = z.object({ commit: z.optional(z.string()), branch: z.optional(z.string()) });
export type Project = z.infer<typeof Project>;

export const TurnKind = z.enum(["turn", "revert", "merge"]);
export type TurnKind = z.infer<typeof TurnKind>;

/** A stretch of work: the commit in which it began, the one that holds its result, and the snapshots between. */
export const Span = z.looseObject({
  base: z.string(),
  commit: z.string(),
  /** The newest of a chain of step commits that leads back to `base`. */
  steps: z.optional(z.string()),
  hasSnapshot: z.boolean(),
  /** SHA-256 of the conversation in the commit's `turn.json`. */
  digest: z.string(),
  /** Only on a revision, whose conversation and native rows replace those of all the spans before it. */
  revisedAt: z.optional(z.number()),
});
export type Span = z.infer<typeof Span>;

/** The fork that a merge turn brought, and the ids of those of its turns. */
export const Merged = z.object({ session: z.string(), turns: z.array(z.string()) });
export type Merged = z.infer<typeof Merged>;

export const TurnRecord = z.looseObject({
  number: z.number(),
  turnId: z.string(),
  kind: TurnKind,
  /** The live turn before this one when it began, or 0. */
  previous: z.number(),
  at: z.number(),
  endedAt: z.number(),
  preview: z.string(),
  agent: z.string(),
  model: z.optional(z.string()),
  outcome: Outcome,
  usage: Usage,
  /** The project's HEAD when the turn began and when it ended. */
  project: Project,
  projectAfter: Project,
  /** The turn commit, then each supplement and revision. */
  spans: z.tuple([Span], Span),
  undone: z.boolean(),
  /** The files are back to before this tool call, counted from 1. */
  part: z.optional(z.number()),
  label: z.optional(z.string()),
  merged: z.optional(Merged),
  /** The agent's own id for the prompt. */
  promptId: z.optional(z.string()),
  /** True or absent. The user dropped it from the conversation inside the agent. Its files and commit stay. */
  rewound: z.optional(z.boolean()),
  /** Only on an imported turn: what names it in its source, so that importing again does not add it twice. */
  imported: z.optional(z.string()),
});
export type TurnRecord = z.infer<typeof TurnRecord>;

export const Call = z.object({
  id: z.string(),
  /** The sub-agent that makes the call. */
  actor: z.optional(z.string()),
  /** The paths that it writes. Absent for a call that may write anywhere, as a shell does. */
  paths: z.optional(z.array(z.string())),
});
export type Call = z.infer<typeof Call>;

/** How closely a turn is followed: not at all between its ends, after each tool call, or before and after each. */
export const Watch = z.enum(["ends", "after", "calls"]);
export type Watch = z.infer<typeof Watch>;

/** The tool calls around the latest snapshot. */
export const Activity = z.object({
  watch: Watch,
  open: z.array(Call),
  /** The call that ended last, and when. */
  ended: z.optional(z.object({ call: Call, at: z.number() })),
  /** The agent's own latest call, to which its sub-agents' calls are counted. */
  lead: z.optional(z.string()),
});
export type Activity = z.infer<typeof Activity>;

export const Running = z.looseObject({
  number: z.number(),
  turnId: z.string(),
  kind: TurnKind,
  /** More work on a turn that has already ended. It will become a supplement. */
  continues: z.boolean(),
  at: z.number(),
  preview: z.string(),
  agent: z.string(),
  /** The agent's own id for the prompt. */
  promptId: z.optional(z.string()),
  project: Project,
  base: z.string(),
  hasSnapshot: z.boolean(),
  steps: z.optional(z.string()),
  activity: Activity,
});
export type Running = z.infer<typeof Running>;

/** What one undo took back. */
export const UndoGroup = z.looseObject({
  /** Oldest first. */
  turns: z.array(z.number()),
  /** The turn that stayed live with only its first calls, and the part that it stood at before. */
  part: z.optional(z.object({ turn: z.number(), call: z.number(), before: z.optional(z.number()) })),
  keepFiles: z.boolean(),
  /** The session's newest commit before the undo. */
  tip: z.string(),
  /** The safety copy that this machine made. */
  copy: z.optional(z.string()),
  /** Waiting digests that went with the undone merges. */
  digests: z.optional(z.array(Digest)),
});
export type UndoGroup = z.infer<typeof UndoGroup>;

/** How far the agent's log has been read. `message` is the last reply whose usage was counted. */
export const LogCursor = z.object({ log: z.string(), offset: z.number(), message: z.optional(z.string()) });
export type LogCursor = z.infer<typeof LogCursor>;

export const Parent = z.object({
  session: z.string(),
  atTurn: z.number(),
  /** The parent's own ancestors, nearest first. */
  above: z.optional(z.array(z.string())),
  /** Only on a fork made by `push` or `fetch`: the session that went two ways, and after how many events of work. */
  diverged: z.optional(z.object({ session: z.string(), after: z.number() })),
});

/** `format` is the agent whose log it was, or `mendcode`. `id` is the session's id there. */
export const Origin = z.looseObject({ format: z.string(), id: z.string(), directory: z.optional(z.string()) });
export type Origin = z.infer<typeof Origin>;

export const Head = z.looseObject({
  format: z.number(),
  id: z.string(),
  /** How many events the journal holds. */
  events: z.number(),
  createdAt: z.number(),
  updatedAt: z.number(),
  /** The title that the user gave, and the first prompt, which stands in for one. */
  title: z.optional(z.string()),
  firstPrompt: z.optional(z.string()),
  parent: z.optional(Parent),
  /** The commit at which a fork left its parent. */
  branchPoint: z.optional(z.string()),
  /** True or absent. The session's agent may not write. */
  readOnly: z.optional(z.boolean()),
  /** True or absent. Its agent knows the inherited turns by a digest alone. */
  isHandoff: z.optional(z.boolean()),
  /** What goes to the model with the next prompt, oldest first. */
  digests: z.optional(z.array(Digest)),
  /** The ids of other sessions' turns whose conversation alone was merged. */
  contextMerged: z.optional(z.array(z.string())),
  ...ORGANISATION,
  /** Where an imported session came from. */
  origin: z.optional(Origin),
  /** The newest live commit: what the session's ref names. */
  tip: z.optional(z.string()),
  /** The newest live turn, or 0. */
  last: z.number(),
  liveTurns: z.number(),
  nextNumber: z.number(),
  running: z.optional(Running),
  /** The last group is the next to be redone. */
  redo: z.array(UndoGroup),
  /** Of this session's own turns, undone ones included. */
  usage: Usage,
  /** The highest `‹secret:N›` in use. */
  secrets: z.number(),
  cursor: z.optional(LogCursor),
  /** The hashes of all turn records, combined in a way that one record's change can update. */
  turnsHash: z.string(),
});
export type Head = z.infer<typeof Head>;

export interface State {
  head: Head;
  turn(number: number): TurnRecord | undefined;
}

export function titleOf(head: Head): string {
  return head.title ?? head.firstPrompt ?? "";
}

/** Newest first. */
export function* liveTurns(state: State, from = state.head.last): Generator<TurnRecord> {
  for (let turn = state.turn(from); turn; turn = turn.previous < turn.number ? state.turn(turn.previous) : undefined)
    yield turn;
}

/** The commit that holds the files as the turn last left them. */
export function lastCommitOf({ spans }: TurnRecord): string {
  return (spans.findLast((span) => span.hasSnapshot) ?? spans[0]).commit;
}

/** The spans that make up the conversation as it reads now: the newest revision, if there is one, and all after it. */
export function currentSpans({ spans }: TurnRecord): [Span, ...Span[]] {
  const from = spans.findLastIndex(({ revisedAt }) => revisedAt !== undefined);
  return [spans[from] ?? spans[0], ...spans.slice(Math.max(from, 0) + 1)];
}

/** When each revision of these turns was made. */
export function revisionTimes(turns: Iterable<TurnRecord>): number[] {
  return Array.from(turns).flatMap(({ spans }) => spans.flatMap(({ revisedAt }) => revisedAt ?? []));
}
