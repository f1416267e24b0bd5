import type { FilePatch } from "../../git/diff/patch";
import { patchesBetweenTurns, patchesOfTurn } from "../changes/diff";
import type { ChangeJson } from "../changes/json";
import { changesJson } from "../changes/json";
import { patchText } from "../changes/patch-text";
import { findTurn } from "../store/find-turn";
import type { Journal } from "../store/journal";

export interface DiffJson {
  session: string;
  /** One turn, or the two that were compared. */
  turns: number[];
  changes: ChangeJson[];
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

export function queryDiff(journal: Journal, { first, second, withPatch }: DiffOptions): TurnDiff {
  const { objects } = journal.repository;
  const from = findTurn(journal, first);
  const to = second === undefined ? undefined : findTurn(journal, second);
  const patches = to ? patchesBetweenTurns(objects, from, to) : patchesOfTurn(objects, from);
  const json = {
    session: journal.id,
    turns: to ? [from.number, to.number] : [from.number],
    changes: changesJson(patches),
    patch: withPatch ? patchText(patches) : undefined,
  };
  return { json, patches, hasSnapshot: from.spans[0].hasSnapshot };
}
