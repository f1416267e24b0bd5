/** What a conversation shows of having been forked from another, inside its agent. */
import type { Item } from "../../model/transcript";

/** The part of a recorded turn by which an adapter knows it again. The functions read its commits. */
export interface RecordedTurn {
  promptId: string | undefined;
  items(): Item[];
  rows(): unknown[];
}

export interface Ancestry {
  /** The agent's own ids for the conversations that the history was copied from, nearest first. */
  conversations: string[];
  /** An id for each prompt in the copied history, oldest first. */
  prompts: string[];
  /** The same ids for what a recorded turn holds. */
  promptsOf(turn: RecordedTurn): string[];
}

/** For an agent whose fork keeps the ids that its hooks gave the prompts. */
export function byPromptId({ promptId }: RecordedTurn): string[] {
  return promptId === undefined ? [] : [promptId];
}
