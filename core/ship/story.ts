/** What turns were asked and what they answered, as plain prose for a commit message or a pull request. */
import { unlessDamaged } from "../base/errors";
import type { TurnRecord } from "../model/state";
import { type Item, lastReplyIn } from "../model/transcript";
import { allTurns } from "../store/find-turn";
import { Journal } from "../store/journal";
import { readTranscript } from "../store/turn-commit";
import { headlineOf, isAssent, offerIn, summaryOf } from "./prose";

export interface Story {
  turn: TurnRecord;
  prompt: string;
  reply: string;
  items: Item[];
}

/** The turns that a merge turn brought, if their session is here. */
function mergedTurns({ repository }: Journal, { merged }: TurnRecord): [Journal, TurnRecord][] {
  const fork = merged && unlessDamaged(() => Journal.open(repository, merged.session));
  return fork ? allTurns(fork).flatMap((turn) => (merged.turns.includes(turn.turnId) ? [[fork, turn]] : [])) : [];
}

/** A turn's own story, or for a merge those of the turns that it brought. An assent stands for what it agreed to. */
export function storiesOf(journal: Journal, turn: TurnRecord): Story[] {
  const merged = mergedTurns(journal, turn);
  if (merged.length > 0) return merged.flatMap(([fork, own]) => storiesOf(fork, own));
  const { objects, root } = journal.repository;
  const relative = (text: string) => text.replaceAll(`${root}/`, "");
  const { prompt, items } = readTranscript(objects, turn);
  const before = isAssent(prompt) ? journal.turn(turn.previous) : undefined;
  const earlier = before?.kind === "turn" ? readTranscript(objects, before) : undefined;
  const offer = earlier && offerIn(lastReplyIn(earlier.items));
  // "Shall I go ahead?" says as little as the answer does.
  const request = offer && !isAssent(offer) ? headlineOf(offer, 200) : (earlier?.prompt ?? prompt);
  return [{ turn, prompt: relative(request), reply: relative(lastReplyIn(items)), items }];
}

/** One line for some turns' work: the first request that says something. */
export function subjectOf(stories: readonly Pick<Story, "prompt" | "reply">[]): string {
  const request = stories.find(({ prompt }) => !isAssent(prompt))?.prompt ?? "";
  return headlineOf(request) || headlineOf(summaryOf(stories[0]?.reply ?? "", 400)[0] ?? "") || "Update the files";
}
