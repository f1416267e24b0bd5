/** What of a session an agent may be shown. */
import { liveTurns, type TurnRecord } from "../model/state";
import { redactValue } from "../secrets/redact";
import { unnumbered } from "../secrets/unnumbered";
import type { Journal } from "../store/journal";

/** Stored text is redacted already, unless it was fetched, or is older than a pattern. */
export function safeValue(value: unknown): unknown {
  return redactValue(value, unnumbered);
}

export function isShown(turn: TurnRecord | undefined): turn is TurnRecord {
  return turn !== undefined && !turn.undone && !turn.rewound;
}

/** Newest first. */
export function shownTurns(journal: Journal, from?: number): IteratorObject<TurnRecord> {
  return liveTurns(journal, from).filter(isShown);
}

/** The usual stand-in for a title, and a fork's default one, quote the first prompt even once that is undone. */
export function shownTitle(journal: Journal): string {
  const { title, parent, renames, nextNumber, running } = journal.state;
  const isDefault = parent && !renames && title?.endsWith("(fork)");
  if (title !== undefined && !isDefault) return title;
  for (let number = 1; number < nextNumber; number++) {
    const turn = journal.turn(number);
    if (isShown(turn)) return turn.preview + (isDefault ? " (fork)" : "");
  }
  return running?.preview ?? "";
}

export function timeOf(at: number): string {
  return new Date(at).toJSON();
}
