import type { SourceLog, SourceTurn } from "../agents/shared/logs/importer";
import { preview } from "../base/text";
import type { Item } from "../model/transcript";

/** How many turns are read in search of a title. */
const MOST_TURNS = 10;

export function importedPrompt(turn: SourceTurn, items: readonly Item[]): string {
  const said = items.filter(({ kind }) => kind === "user_message");
  // An exported revert or merge is only a notice.
  const notice = items.find(({ kind }) => kind === "notice");
  return turn.prompt ?? (said.find(({ source }) => source !== "shell") ?? said[0] ?? notice)?.text ?? "";
}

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
