/** What a turn has cost, as far as that is known without the user's prices. The index keeps a bill for each turn. */
import type { Usage } from "../model/transcript";

/** The sum of a span's requests to one model. Those that the agent priced are a charge apart from the others. */
export interface Charge {
  model?: string;
  usage: Usage;
  /** In dollars: what the agent reported, and what the vendor's list gives. */
  reported?: number;
  listed?: number;
}

export interface SpanBill {
  /** The same in every session that holds this span of the turn. */
  id: string;
  charges: Charge[];
}

export interface Bill {
  number: number;
  turnId: string;
  at: number;
  agent: string;
  /** A hash of the prompt's preview. With `promptId` and `imported`, it serves to find copies of the turn. */
  prompt: string;
  promptId?: string;
  imported?: string;
  /** Only those with tokens. */
  spans: SpanBill[];
  /** How many of its sub-agents have no recorded tokens. Absent for none. */
  unrecordedSubAgents?: number;
}

export function chargesOf({ spans }: Bill): Charge[] {
  return spans.flatMap(({ charges }) => charges);
}
