/** What of a session an agent may be shown. */

import type { Repository } from "../../git/repository/repository";
import { liveTurns, type TurnRecord } from "../model/state";
import { redactValue } from "../secrets/redact";
import { unnumbered } from "../secrets/unnumbered";
import type { Journal } from "../store/journal";
import { knownSecrets } from "../store/known-secrets";

/** Redacts secrets again. Text may have been fetched unredacted, or stored before mendcode knew a secret's pattern. */
export function safeValue(value: unknown, repository?: Repository): unknown {
  return redactValue(value, unnumbered(repository && knownSecrets(repository)));
}

export function isShown(turn: TurnRecord | undefined): turn is TurnRecord {
  return turn !== undefined && !turn.undone && !turn.rewound;
}

/** Newest first. */
export function shownTurns(journal: Journal, from?: number): IteratorObject<TurnRecord> {
  return liveTurns(journal, from).filter(isShown);
}

/**
 * A title that quotes no undone turn. `titleOf` and a fork's default title quote the first prompt even after it is
 * undone.
 */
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
