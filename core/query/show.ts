import { type FilePatch, patchesOf } from "../../git/diff/patch";
import { readFrom } from "../../git/diff/renames";
import type { ObjectStore } from "../../git/objects/store";
import { changesByCall } from "../changes/call-changes";
import { patchesOfTurn } from "../changes/diff";
import type { ChangeJson } from "../changes/json";
import { changesJson } from "../changes/json";
import { patchText } from "../changes/patch-text";
import { type ProtectedChangeJson, protectedChangesJson } from "../changes/protected";
import { callsOf } from "../changes/steps";
import type { TurnRecord } from "../model/state";
import type { Transcript } from "../model/transcript";
import { findTurn } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { sessionHome } from "../store/local";
import { readTranscript } from "../store/turn-commit";
import type { TurnJson } from "./turn-json";
import { turnJson } from "./turn-json";

/** What is shown of any turn, ended or running. */
export interface TurnContent extends Pick<Transcript, "prompt" | "items" | "subAgents"> {
  session: string;
  turn: number;
  changes: ChangeJson[];
  /** Absent if no protected file changed. */
  protected?: ProtectedChangeJson[];
  /** Only with `-p`. */
  patch?: string;
}

/** One ended turn with its conversation. */
export interface ShowJson extends TurnJson, TurnContent, Pick<Transcript, "error" | "paths"> {}

export interface ShownCalls {
  /** In the order that `undo --part` counts. */
  ids: string[];
  /** Absent if the turn's files were not recorded call by call. */
  patchesOf?: (call: string) => FilePatch[];
}

export interface ShownTurn {
  json: ShowJson;
  patches: FilePatch[];
  folders: string[];
  /** A function, since it reads every step. */
  calls(): ShownCalls;
}

/** The folders that stand for the project in the absolute paths of a session's tool calls. */
export function projectFolders({ repository, state }: Journal): string[] {
  const homes = [state.id, state.parent?.session].map((id) => id && sessionHome.read(repository, id)?.directory);
  return [...new Set([repository.root, state.origin?.directory, ...homes].flatMap((folder) => folder || []))];
}

function shownCalls(objects: ObjectStore, turn: TurnRecord): ShownCalls {
  const { calls: ids, hasSteps } = callsOf(objects, turn);
  if (!hasSteps) return { ids };
  const changes = changesByCall(objects, turn);
  return { ids, patchesOf: (call) => [...patchesOf(changes.get(call) ?? [], readFrom(objects))] };
}

/** With no name, the newest live turn. */
export function queryTurn(journal: Journal, name: string | undefined): ShownTurn {
  return describeTurn(journal, findTurn(journal, name));
}

export function describeTurn(journal: Journal, turn: TurnRecord, withPatch = false): ShownTurn {
  const { objects } = journal.repository;
  const { prompt, items, subAgents, error, paths } = readTranscript(objects, turn);
  const patches = patchesOfTurn(objects, turn);
  const json = {
    session: journal.id,
    turn: turn.number,
    ...turnJson(turn),
    prompt,
    error,
    items,
    subAgents,
    paths,
    changes: changesJson(patches),
    protected: protectedChangesJson(journal.repository, [turn]),
    patch: withPatch ? patchText(patches) : undefined,
  };
  return { json, patches, folders: projectFolders(journal), calls: () => shownCalls(objects, turn) };
}
