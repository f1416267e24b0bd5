/**
 * Every type of event, with all that storing, purging and sharing need to know about it. What an event does to a
 * session is in `update.ts`.
 */

import * as is from "../../git/base/schema";
import { Activity } from "./calls";
import { Digest } from "./digest";
import {
  COMMITS_OF_RUNNING_TURN,
  COMMITS_OF_SPAN,
  COMMITS_OF_STEPS,
  COMMITS_OF_TIP,
  COMMITS_OF_TURNS,
  COMMITS_OF_UNDO,
  type CommitMapping,
  type NamedCommits,
  NO_COMMITS,
} from "./event-commits";
import { Color, PullRequest, SettleRules } from "./organisation";
import {
  GitProgress,
  ImportSource,
  LogCursor,
  Merged,
  Parent,
  ProjectHead,
  RunningTurn,
  Span,
  TurnRecord,
  UndoGroup,
} from "./state";
import { Outcome, Usage } from "./transcript";

type FieldsOf<Shape extends is.Shape> = is.Infer<ReturnType<typeof is.object<Shape>>>;

interface Rules<Fields> {
  /** Which of the session's commits the event names. */
  commits: NamedCommits<Fields>;
  /**
   * Two copies of a session that have different events of work have diverged, and sharing makes one a fork. Any other
   * event organises one subject, such as the title, and sharing reconciles the changes to each subject.
   */
  role: "work" | { organises(event: Fields): string };
  /**
   * What tells the event from others of the same type and time. It must be the same in every copy of a session and in
   * every version of mendcode, so it holds no commit id and no text that could be purged.
   */
  identity(event: Fields): string | number;
}

interface Definition<Shape extends is.Shape> extends Rules<NoInfer<FieldsOf<Shape>>> {
  /** A function, so that a hook, which writes events but never reads them, does not build their schemas. */
  fields(): Shape;
}

function define<Shape extends is.Shape>(definition: Definition<Shape>): Definition<Shape> {
  return definition;
}

function byTimeAlone(): string {
  return "";
}

function turnIdsOf(turns: readonly TurnRecord[]): string {
  return turns.map(({ turnId }) => turnId).join();
}

const EVENTS = {
  session_started: define({
    fields: () => ({
      format: is.number(),
      id: is.string(),
      title: is.optional(is.string()),
      parent: is.optional(Parent),
      readOnly: is.optional(is.boolean()),
      isHandoff: is.optional(is.boolean()),
      isKept: is.optional(is.boolean()),
      origin: is.optional(ImportSource),
    }),
    commits: NO_COMMITS,
    role: "work",
    identity: byTimeAlone,
  }),
  history_inherited: define({
    fields: () => ({ tip: is.string(), turns: is.array(TurnRecord), keptTurns: is.optional(is.array(is.string())) }),
    commits: COMMITS_OF_TURNS,
    role: "work",
    identity: ({ turns }) => turnIdsOf(turns),
  }),
  checkout_prepared: define({
    fields: () => ({ tip: is.string() }),
    commits: COMMITS_OF_TIP,
    role: "work",
    identity: byTimeAlone,
  }),
  turns_imported: define({
    fields: () => ({ tip: is.string(), turns: is.array(TurnRecord) }),
    commits: COMMITS_OF_TURNS,
    role: "work",
    identity: ({ turns }) => turnIdsOf(turns),
  }),
  turn_begun: define({
    fields: () => ({ turn: RunningTurn, prompt: is.string(), takesDigests: is.optional(is.boolean()) }),
    commits: COMMITS_OF_RUNNING_TURN,
    role: "work",
    identity: ({ turn }) => turn.turnId,
  }),
  tool_stepped: define({
    fields: () => ({ steps: is.optional(is.string()), activity: Activity, git: is.optional(GitProgress) }),
    commits: COMMITS_OF_STEPS,
    role: "work",
    identity: byTimeAlone,
  }),
  turn_ended: define({
    fields: () => ({
      span: Span,
      usage: Usage,
      model: is.optional(is.string()),
      outcome: Outcome,
      project: ProjectHead,
      promptId: is.optional(is.string()),
      merged: is.optional(Merged),
      digest: is.optional(Digest),
      /** It replaces the one that the turn began with, if that was blank or a secret has been found in it since. */
      preview: is.optional(is.string()),
    }),
    commits: COMMITS_OF_SPAN,
    role: "work",
    identity: byTimeAlone,
  }),
  turn_supplemented: define({
    fields: () => ({
      span: Span,
      usage: Usage,
      model: is.optional(is.string()),
      number: is.number(),
      /** For a turn that was imported before its end. */
      ending: is.optional(is.object({ outcome: Outcome, endedAt: is.number() })),
    }),
    commits: COMMITS_OF_SPAN,
    role: "work",
    identity: ({ number }) => number,
  }),
  turn_revised: define({
    fields: () => ({ number: is.number(), span: Span, preview: is.optional(is.string()) }),
    commits: COMMITS_OF_SPAN,
    role: "work",
    identity: ({ number }) => number,
  }),
  context_merged: define({
    fields: () => ({ turns: is.array(is.string()), digest: Digest }),
    commits: NO_COMMITS,
    role: "work",
    identity: ({ turns }) => turns.join(),
  }),
  undone: define({
    fields: () => ({ group: UndoGroup, tip: is.string() }),
    commits: COMMITS_OF_UNDO,
    role: "work",
    identity: byTimeAlone,
  }),
  redone: define({
    fields: () => ({ groups: is.number() }),
    commits: NO_COMMITS,
    role: "work",
    identity: byTimeAlone,
  }),
  labelled: define({
    fields: () => ({ number: is.number(), label: is.optional(is.string()) }),
    commits: NO_COMMITS,
    role: { organises: ({ number }) => `label ${number}` },
    identity: ({ number }) => number,
  }),
  rewound: define({
    fields: () => ({ numbers: is.array(is.number()) }),
    commits: NO_COMMITS,
    role: "work",
    identity: byTimeAlone,
  }),
  pinned: define({
    fields: () => ({ pinned: is.boolean() }),
    commits: NO_COMMITS,
    role: { organises: () => "pin" },
    identity: byTimeAlone,
  }),
  renamed: define({
    fields: () => ({ title: is.optional(is.string()) }),
    commits: NO_COMMITS,
    role: { organises: () => "title" },
    identity: byTimeAlone,
  }),
  tagged: define({
    fields: () => ({ tags: is.array(is.string()), color: is.optional(Color) }),
    commits: NO_COMMITS,
    role: { organises: () => "tags" },
    identity: byTimeAlone,
  }),
  archived: define({
    fields: () => ({ reason: is.optional(is.string()) }),
    commits: NO_COMMITS,
    role: { organises: () => "archive" },
    identity: byTimeAlone,
  }),
  restored: define({
    fields: () => ({}),
    commits: NO_COMMITS,
    role: { organises: () => "archive" },
    identity: byTimeAlone,
  }),
  settle_rules_set: define({
    fields: () => ({ rules: is.optional(SettleRules) }),
    commits: NO_COMMITS,
    role: { organises: () => "settle rules" },
    identity: byTimeAlone,
  }),
  pull_request_linked: define({
    fields: () => ({ pullRequest: is.optional(PullRequest) }),
    commits: NO_COMMITS,
    role: { organises: () => "pull request" },
    identity: byTimeAlone,
  }),
  notes_written: define({
    fields: () => ({ text: is.string() }),
    commits: NO_COMMITS,
    role: { organises: () => "notes" },
    identity: byTimeAlone,
  }),
};

function commonFields() {
  return {
    /** The clock reaches the reducer only here. */
    at: is.number(),
    /** The highest `‹secret:N›` in use, if the event has raised it. */
    secrets: is.optional(is.number()),
    cursor: is.optional(LogCursor),
    /** On an event that sharing wrote to settle two sides' changes: a hash that says which changes. */
    reconciles: is.optional(is.string()),
  };
}

type EventType = keyof typeof EVENTS;
type ShapeOf<Type extends EventType> = { type: is.Schema<Type> } & ReturnType<typeof commonFields> &
  ReturnType<(typeof EVENTS)[Type]["fields"]>;

export type Event = { [Type in EventType]: FieldsOf<ShapeOf<Type>> }[EventType];
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

export function eventSchema(): is.Schema<Event> {
  const schemas = Object.entries(EVENTS).map(([type, { fields }]) => [
    type,
    is.object({ type: is.literal(type), ...commonFields(), ...fields() }),
  ]);
  return is.byType(Object.fromEntries(schemas)) as is.Schema<Event>;
}

export function eventTypes(): string[] {
  return Object.keys(EVENTS);
}

/** False for a type that a later version has added. */
export function isKnownEvent(type: string): boolean {
  return Object.hasOwn(EVENTS, type);
}

function rulesOf(event: Event): Rules<Event> {
  return EVENTS[event.type] as Rules<Event>;
}

/** The event with each commit that it names mapped. Fields that a later version added are carried along unchanged. */
export function mapCommits(event: Event, mapping: CommitMapping): Event {
  return { ...event, ...rulesOf(event).commits.map(event, mapping) } as Event;
}

export interface EventCommits {
  /** In the same order for every copy of the event. */
  commits: string[];
  /** Listed apart, since a copy without files has no steps. */
  steps: string[];
  spans: Span[];
}

export function commitsIn(event: Event): EventCommits {
  const found: EventCommits = { commits: [], steps: [], spans: [] };
  const noted = <T>(list: T[], value: T): T => {
    list.push(value);
    return value;
  };
  mapCommits(event, {
    commit: (id) => noted(found.commits, id),
    steps: (id) => noted(found.steps, id),
    span: (_, original) => noted(found.spans, original),
  });
  return found;
}

/** The parents of the event's journal commit, after the first. They keep what the event names through `git gc`. */
export function commitsKeptBy(event: Event): string[] {
  return rulesOf(event).commits.toKeep(event);
}

export function isWork(event: Event): boolean {
  return rulesOf(event).role === "work";
}

/** What the event organises, such as `title` or `label 3`. Undefined for an event of work. */
export function organisedSubject(event: Event): string | undefined {
  const { role } = rulesOf(event);
  return role === "work" ? undefined : role.organises(event);
}

/** The same for an event in every copy of its session, even after `purge` or `push --no-files` has rewritten it. */
export function eventKey(event: Event): string {
  return `${event.type} ${event.at} ${rulesOf(event).identity(event)}`;
}
