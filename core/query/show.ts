import type { FilePatch } from "../../git/diff/patch";
import { patchesOfTurn } from "../changes/diff";
import type { ChangeJson } from "../changes/json";
import { changesJson } from "../changes/json";
import { type ProtectedChangeJson, protectedChangesJson } from "../changes/protected";
import { callsOf } from "../changes/steps";
import type { Transcript } from "../model/transcript";
import { findTurn } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { readTranscript } from "../store/turn-commit";
import type { TurnJson } from "./turn-json";
import { turnJson } from "./turn-json";

/** One turn with its conversation. */
export interface ShowJson extends TurnJson, Pick<Transcript, "prompt" | "error" | "items" | "paths"> {
  session: string;
  turn: number;
  changes: ChangeJson[];
  /** Absent if no protected file changed. */
  protected?: ProtectedChangeJson[];
}

export interface ShownTurn {
  json: ShowJson;
  patches: FilePatch[];
  /** The ids of the tool calls, in the order that `undo --part` counts. A function, since it reads every step. */
  callIds(): string[];
}

/** With no name, the newest live turn. */
export function queryTurn(journal: Journal, name: string | undefined): ShownTurn {
  const { objects } = journal.repository;
  const turn = findTurn(journal, name);
  const { prompt, items, error, paths } = readTranscript(objects, turn);
  const patches = patchesOfTurn(objects, turn);
  const json = {
    session: journal.id,
    turn: turn.number,
    ...turnJson(turn),
    prompt,
    error,
    items,
    paths,
    changes: changesJson(patches),
    protected: protectedChangesJson(journal.repository, [turn]),
  };
  return { json, patches, callIds: () => callsOf(objects, turn).calls };
}
