import * as is from "../../git/base/schema";
import { Digest } from "./digest";
import { Color, PullRequest, SettleRules } from "./organisation";
import {
  Activity,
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

function event<Type extends string, Shape extends is.Shape>(type: Type, shape: Shape) {
  return is.object({
    type: is.literal(type),
    /** The clock reaches the reducer only here. */
    at: is.number(),
    secrets: is.optional(is.number()),
    cursor: is.optional(LogCursor),
    ...shape,
  });
}

/** Built on demand: a hook writes events but never reads them. */
function eventsByType() {
  const result = { span: Span, usage: Usage, model: is.optional(is.string()) };
  return {
    session_started: event("session_started", {
      format: is.number(),
      id: is.string(),
      title: is.optional(is.string()),
      parent: is.optional(Parent),
      readOnly: is.optional(is.boolean()),
      isHandoff: is.optional(is.boolean()),
      isKept: is.optional(is.boolean()),
      origin: is.optional(ImportSource),
    }),
    history_inherited: event("history_inherited", { tip: is.string(), turns: is.array(TurnRecord) }),
    turns_imported: event("turns_imported", { tip: is.string(), turns: is.array(TurnRecord) }),
    turn_begun: event("turn_begun", {
      turn: RunningTurn,
      prompt: is.string(),
      takesDigests: is.optional(is.boolean()),
    }),
    tool_stepped: event("tool_stepped", { steps: is.optional(is.string()), activity: Activity }),
    turn_ended: event("turn_ended", {
      ...result,
      outcome: Outcome,
      project: ProjectHead,
      promptId: is.optional(is.string()),
      merged: is.optional(Merged),
      digest: is.optional(Digest),
    }),
    turn_supplemented: event("turn_supplemented", {
      ...result,
      number: is.number(),
      /** For a turn that was imported before its end. */
      ending: is.optional(is.object({ outcome: Outcome, endedAt: is.number() })),
    }),
    turn_revised: event("turn_revised", { number: is.number(), span: Span, preview: is.optional(is.string()) }),
    context_merged: event("context_merged", { turns: is.array(is.string()), digest: Digest }),
    undone: event("undone", { group: UndoGroup, tip: is.string() }),
    redone: event("redone", { groups: is.number() }),
    labelled: event("labelled", { number: is.number(), label: is.optional(is.string()) }),
    rewound: event("rewound", { numbers: is.array(is.number()) }),
    pinned: event("pinned", { pinned: is.boolean() }),
    renamed: event("renamed", { title: is.optional(is.string()) }),
    tagged: event("tagged", { tags: is.array(is.string()), color: is.optional(Color) }),
    archived: event("archived", { reason: is.optional(is.string()) }),
    restored: event("restored", {}),
    settle_rules_set: event("settle_rules_set", { rules: is.optional(SettleRules) }),
    pull_request_linked: event("pull_request_linked", { pullRequest: is.optional(PullRequest) }),
    notes_written: event("notes_written", { text: is.string() }),
  };
}

export const eventSchema = () => is.byType(eventsByType());
export const eventTypes = () => Object.keys(eventsByType());

export type Event = is.Infer<ReturnType<typeof eventSchema>>;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

function commitsOfSpan({ commit, steps }: Span): string[] {
  return steps ? [commit, steps] : [commit];
}

/** The commits that an event names. They become parents of its journal commit, which keeps them through `git gc`. */
export function commitsKeptBy(event: Event): string[] {
  switch (event.type) {
    case "history_inherited":
    case "turns_imported":
      // Turn commits are ancestors of the tip already.
      return [event.tip, ...event.turns.flatMap(({ spans }) => spans.flatMap(commitsOfSpan).slice(1))];
    case "turn_begun":
      return [event.turn.base];
    case "tool_stepped":
      return event.steps ? [event.steps] : [];
    case "turn_ended":
    case "turn_supplemented":
    case "turn_revised":
      return commitsOfSpan(event.span);
    default:
      return [];
  }
}
