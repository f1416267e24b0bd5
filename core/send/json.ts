/** What `send`, `wait` and `cancel` print with `--json`. */

import type { TurnSummary } from "../query/turn-summary";
import type { QueuedPrompt } from "../store/queue-state";
import type { Cancelled, Waited } from "./control";
import type { Sent } from "./send";

/** A turn that did not complete carries an `error` of the usual shape, beside the rest of its result. */
export interface AnswerJson extends TurnSummary {
  error?: NonNullable<TurnSummary["error"]> & { hint?: string };
}

function answerJson(summary: TurnSummary): AnswerJson {
  const { outcome, turn, error } = summary;
  if (outcome === "completed") return summary;
  const hint = `\`mendcode show ${turn}\` has what it did, and \`mendcode undo\` takes that back.`;
  return { ...summary, error: { code: outcome, message: `The turn was ${outcome}.`, ...error, hint } };
}

interface NoAnswerJson {
  session: string;
  turn: null;
  text: "";
}

export type SentJson = (AnswerJson | NoAnswerJson) & {
  /** Where the prompt waits, if it has no answer yet. */
  queued?: { id: string; position: number; policy: QueuedPrompt["policy"]; joinsTurn: boolean };
  turns: TurnSummary[];
  /** How many prompts are left in a held queue. */
  held: number;
  /** A prompt with this request id had been sent before. */
  repeated?: boolean;
};

export function sentJson({ session, answer, queued, turns, held, isRepeat }: Sent): SentJson {
  if (answer) return { ...answerJson(answer), turns, held, repeated: isRepeat };
  const waiting = queued && {
    id: queued.entry.id,
    position: queued.position,
    policy: queued.entry.policy,
    joinsTurn: queued.joinsTurn,
  };
  return { session, turn: null, text: "", queued: waiting, turns, held, repeated: isRepeat };
}

export type WaitedJson = (AnswerJson | NoAnswerJson) & { held: number };

export function waitedJson({ session, last, queued }: Waited): WaitedJson {
  return last ? { ...answerJson(last), held: queued } : { session, turn: null, text: "", held: queued };
}

export interface CancelledJson {
  session: string;
  cancelled: boolean;
  turn: number | null;
  outcome?: TurnSummary["outcome"];
  held: number;
}

export function cancelledJson({ session, last, queued, wasRunning }: Cancelled): CancelledJson {
  return { session, cancelled: wasRunning, turn: last?.turn ?? null, outcome: last?.outcome, held: queued };
}
