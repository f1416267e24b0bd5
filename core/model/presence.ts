/** What a session's agent is doing right now. This belongs to one machine and one moment, so no journal holds it. */
import * as is from "../../git/base/schema";

const QUESTION = {
  /** `permission` to make a call, the `answer` to a question, or the approval of a `plan`. */
  kind: is.oneOf(["permission", "answer", "plan"]),
  tool: is.optional(is.string()),
  /** The command, path or question that the user is shown. */
  subject: is.optional(is.string()),
};

export const Question = is.object(QUESTION);
export type Question = is.Infer<typeof Question>;

/** `since` is when it was asked. Only some agents signal the answer, so a question without `answeredAt` may have one. */
export const AskedQuestion = is.object({ ...QUESTION, since: is.number(), answeredAt: is.optional(is.number()) });
export type AskedQuestion = is.Infer<typeof AskedQuestion>;

export interface Wait extends Question {
  since: number;
  /** True or absent. The agent gives no sign of the answer to such a question, until the call has ended. */
  mayBeAnswered?: boolean;
}

export const ToolInUse = is.object({ name: is.string(), since: is.number() });
export type ToolInUse = is.Infer<typeof ToolInUse>;

/** The most urgent first. */
export const STATES = ["waiting", "working", "idle"] as const;

export interface Presence {
  state: (typeof STATES)[number];
  /** Only while working, and only if a call is known to be running. */
  tool?: ToolInUse;
  /** Only while waiting. */
  waitingFor?: Wait;
}

export const IDLE: Presence = { state: "idle" };
