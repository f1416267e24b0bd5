/** One file through a session's turns. */
import type { Repository } from "../../git/repository/repository";
import { SnapshotView } from "../../git/snapshot/view";
import { EditLog } from "../blame/edits";
import { requireSnapshot } from "../changes/diff";
import { search } from "../index/search";
import { readIndex } from "../index/turn-index";
import { lastCommitOf } from "../model/state";
import { findTurn } from "../store/find-turn";
import type { Journal } from "../store/journal";

const MAX_TURNS = 1000;

export interface FileTurns {
  /** The live turns that changed it, oldest first. */
  turns: { number: number; preview: string }[];
  /** There are older ones. */
  more: boolean;
}

export function turnsOfFile({ repository, id }: Journal, path: string): FileTurns {
  const { hits, more } = search(repository, [], { file: path, sessions: [id], limit: MAX_TURNS });
  const turns = hits.map(({ turn, preview }) => ({ number: turn, preview }));
  return { turns: turns.sort((a, b) => a.number - b.number), more };
}

/** The file as a turn found it and as it left it. A side is undefined where no file was captured. */
export function fileAround(journal: Journal, name: string, path: string): { before?: Buffer; after?: Buffer } {
  const { objects } = journal.repository;
  const turn = findTurn(journal, name);
  requireSnapshot(turn);
  const contentIn = (commit: string) => {
    const entry = SnapshotView.of(objects, commit).entry(path);
    return entry && entry.type !== "folder" ? objects.read(entry.id, "blob") : undefined;
  };
  return { before: contentIn(turn.spans[0].base), after: contentIn(lastCommitOf(turn)) };
}

/** Every path that a turn of any session has written, the latest first. */
export function writtenPaths(repository: Repository): string[] {
  return readIndex(repository, {}, (database) => ({ paths: new EditLog(database).paths() })).paths;
}
