import type { FilePatch } from "../../git/diff/patch";
import { patchesBetweenTurns, patchesOfTurn } from "../changes/diff";
import type { ChangeJson } from "../changes/json";
import { changesJson } from "../changes/json";
import { patchText } from "../changes/patch-text";
import { type ProtectedChangeJson, protectedChangesJson } from "../changes/protected";
import { liveTurns, type TurnRecord } from "../model/state";
import { findTurn } from "../store/find-turn";
import type { Journal } from "../store/journal";

export interface DiffJson {
  session: string;
  /** One turn, or the two that were compared. */
  turns: number[];
  changes: ChangeJson[];
  /** Absent if no protected file changed. */
  protected?: ProtectedChangeJson[];
  patch?: string;
}

export interface DiffOptions {
  /** Default: the newest live turn. */
  first?: string;
  /** With this, the diff is from the files after `first` to the files after `second`. */
  second?: string;
  /** Fill in `patch`, the text of the diff. */
  withPatch?: boolean;
}

export interface TurnDiff {
  json: DiffJson;
  patches: FilePatch[];
  /** False if the first turn's files were not recorded, so that an empty diff means "unknown". */
  hasSnapshot: boolean;
}

/** What the turns that lead from the older of the two to the newer did. */
function protectedBetween(journal: Journal, a: TurnRecord, b: TurnRecord): ProtectedChangeJson[] | undefined {
  const turns: TurnRecord[] = [];
  for (const turn of liveTurns(journal, Math.max(a.number, b.number))) {
    if (turn.number <= Math.min(a.number, b.number)) break;
    turns.push(turn);
  }
  return protectedChangesJson(journal.repository, turns.reverse());
}

export function queryDiff(journal: Journal, { first, second, withPatch }: DiffOptions): TurnDiff {
  const { objects } = journal.repository;
  const from = findTurn(journal, first);
  const to = second === undefined ? undefined : findTurn(journal, second);
  const patches = to ? patchesBetweenTurns(objects, from, to) : patchesOfTurn(objects, from);
  const json = {
    session: journal.id,
    turns: to ? [from.number, to.number] : [from.number],
    changes: changesJson(patches),
    protected: to ? protectedBetween(journal, from, to) : protectedChangesJson(journal.repository, [from]),
    patch: withPatch ? patchText(patches) : undefined,
  };
  return { json, patches, hasSnapshot: from.spans[0].hasSnapshot };
}
