/** What a chat shows of the turns that came before it. */
import { liveTurns } from "../../core/model/state";
import { lastReplyIn } from "../../core/model/transcript";
import type { Journal } from "../../core/store/journal";
import { readTranscript } from "../../core/store/turn-commit";
import type { Transcript } from "./transcript";

const RECALLED_PROMPTS = 30;
const SHOWN_TURNS = 2;

export interface EarlierTurn {
  prompt: string;
  reply: string;
}

/** The newest live turns that someone asked for, oldest first. */
export function earlierTurns(journal: Journal): EarlierTurn[] {
  const turns = liveTurns(journal)
    .filter(({ kind }) => kind === "turn")
    .take(RECALLED_PROMPTS);
  return Array.from(turns, (turn) => {
    const { prompt, items } = readTranscript(journal.repository.objects, turn);
    return { prompt, reply: lastReplyIn(items) };
  }).reverse();
}

export function showEarlier(transcript: Transcript, earlier: readonly EarlierTurn[]): void {
  if (earlier.length > SHOWN_TURNS) transcript.remark("/timeline lists the earlier turns.");
  for (const { prompt, reply } of earlier.slice(-SHOWN_TURNS)) {
    transcript.prompt(prompt);
    transcript.reply(reply);
  }
}
