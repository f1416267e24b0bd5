import * as z from "zod/mini";
import { Digest } from "./digest";
import { Color, PullRequest, SettleRules } from "./organisation";
import { Activity, LogCursor, Merged, Origin, Parent, Project, Running, Span, TurnRecord, UndoGroup } from "./state";
import { Outcome, Usage } from "./transcript";

function event<Type extends string, Shape extends z.core.$ZodShape>(type: Type, shape: Shape) {
  return z.object({
    type: z.literal(type),
    /** The clock reaches the reducer only here. */
    at: z.number(),
    secrets: z.optional(z.number()),
    cursor: z.optional(LogCursor),
    ...shape,
  });
}

/** Built on demand: a hook writes events but never reads them. */
export function eventSchema() {
  const result = { span: Span, usage: Usage, model: z.optional(z.string()) };
  return z.discriminatedUnion("type", [
    event("session_started", {
      format: z.number(),
      id: z.string(),
      title: z.optional(z.string()),
      parent: z.optional(Parent),
      readOnly: z.optional(z.boolean()),
      isHandoff: z.optional(z.boolean()),
      isKept: z.optional(z.boolean()),
      origin: z.optional(Origin),
    }),
    event("history_inherited", { tip: z.string(), turns: z.array(TurnRecord) }),
    event("turns_imported", { tip: z.string(), turns: z.array(TurnRecord) }),
    event("turn_begun", { turn: Running, prompt: z.string(), takesDigests: z.optional(z.boolean()) }),
    event("tool_stepped", { steps: z.optional(z.string()), activity: Activity }),
    event("turn_ended", {
      ...result,
      outcome: Outcome,
      project: Project,
      promptId: z.optional(z.string()),
      merged: z.optional(Merged),
      digest: z.optional(Digest),
    }),
    event("turn_supplemented", {
      ...result,
      number: z.number(),
      /** For a turn that was imported before its end. */
      ending: z.optional(z.object({ outcome: Outcome, endedAt: z.number() })),
    }),
    event("turn_revised", { number: z.number(), span: Span, preview: z.optional(z.string()) }),
    event("context_merged", { turns: z.array(z.string()), digest: Digest }),
    event("undone", { group: UndoGroup, tip: z.string() }),
    event("redone", { groups: z.number() }),
    event("labelled", { number: z.number(), label: z.optional(z.string()) }),
    event("rewound", { numbers: z.array(z.number()) }),
    event("pinned", { pinned: z.boolean() }),
    event("renamed", { title: z.optional(z.string()) }),
    event("tagged", { tags: z.array(z.string()), color: z.optional(Color) }),
    event("archived", { reason: z.optional(z.string()) }),
    event("restored", {}),
    event("settle_rules_set", { rules: z.optional(SettleRules) }),
    event("pull_request_linked", { pullRequest: z.optional(PullRequest) }),
    event("notes_written", { text: z.string() }),
  ]);
}

export type Event = z.infer<ReturnType<typeof eventSchema>>;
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
