import type { Outcome, Transcript, Usage } from "../model/transcript";
import type { Journal } from "../store/journal";
import { readTranscript } from "../store/turn-commit";

export interface TurnSummary {
  session: string;
  turn: number;
  /** The agent's last message. */
  text: string;
  outcome: Outcome;
  error?: Transcript["error"];
  agent: string;
  model?: string;
  usage: Usage;
}

/** Undefined for a turn that has not ended. */
export function summaryOf(journal: Journal, number: number): TurnSummary | undefined {
  const turn = journal.turn(number);
  if (!turn) return undefined;
  const { items, error } = readTranscript(journal.repository.objects, turn);
  const { outcome, agent, model, usage } = turn;
  const text = items.findLast(({ kind }) => kind === "agent_message")?.text ?? "";
  return { session: journal.id, turn: number, text, outcome, error, agent, model, usage };
}
