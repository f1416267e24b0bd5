import type { SourceLog, SourceTurn } from "../../agents/shared/logs/importer";
import { preview } from "../../base/text";
import { importedPrompt } from "./turn-writer";

/** How many turns are read in search of a title. */
const MOST_TURNS = 10;

/** The first prompt that has any words, and whether it is the first turn's. It is not redacted. */
export function firstWordsOf({ turns }: SourceLog): { prompt: string; isOpening: boolean } | undefined {
  const promptOf = (turn: SourceTurn) => {
    const [stretch] = turn.read();
    return importedPrompt(turn, stretch?.conversation.items ?? []);
  };
  return turns
    .values()
    .take(MOST_TURNS)
    .map((turn, position) => ({ prompt: promptOf(turn), isOpening: position === 0 }))
    .find(({ prompt }) => preview(prompt) !== "");
}
