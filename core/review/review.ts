/** The net change of the turns that have not been reviewed, as it stands in the files now. Nothing here writes. */
import { quotePath } from "../../git/base/quote-path";
import { Versions } from "../../git/merge/versions";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { fileHistories, versionOnDisk } from "../changes/own-work";
import { liveTurnsAfter } from "../history/undo";
import type { TurnRecord } from "../model/state";
import { findTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { needsReview, reviewStateOf } from "../store/reviews";
import { requireShown } from "../store/shown";
import { type Hunk, ReviewedFile } from "./reviewed-file";

export interface Review {
  journal: Journal;
  /** Oldest first. */
  turns: TurnRecord[];
  /** By path. */
  files: Map<string, ReviewedFile>;
  hunks: Hunk[];
  /** Paths with changes that are not listed, since it is not known who made them. */
  doubted: string[];
  /** It holds the content that dropping or editing makes. */
  versions: Versions;
}

export interface ReviewJson {
  session: string;
  turns: number[];
  /** `turn` is the newest of `turns`. A `patch` leads to the file as it is now. */
  hunks: { id: string; path: string; turn: number; turns: number[]; what?: string; patch: string }[];
  doubted?: string[];
}

/** By default, the live turns since the last review. */
export function turnsToReview(journal: Journal, range?: string): TurnRecord[] {
  const turns =
    range === undefined
      ? liveTurnsAfter(journal, reviewStateOf(journal).reviewedTo).reverse()
      : findTurns(journal, range);
  return turns.filter(needsReview);
}

export function openReview(journal: Journal, range?: string): Review {
  const { repository } = journal;
  requireShown(repository, journal.state);
  const turns = turnsToReview(journal, range);
  const { steps, doubted } = fileHistories(repository, turns);
  const versions = new Versions(repository.objects);
  const reader = new WorktreeReader(repository);
  const files = new Map<string, ReviewedFile>();
  for (const [path, own] of steps)
    files.set(path, new ReviewedFile(versions, path, own, versionOnDisk(repository, reader, versions, path)));
  return {
    journal,
    turns,
    files,
    hunks: [...files.values()].flatMap(({ hunks }) => hunks),
    doubted: [...new Set([...doubted.values()].flat())],
    versions,
  };
}

function patchOf({ path, lines }: Hunk): string {
  if (lines.length === 0) return "";
  return [`--- ${quotePath(`a/${path}`)}`, `+++ ${quotePath(`b/${path}`)}`, ...lines, ""].join("\n");
}

export function reviewJson({ journal, turns, hunks, doubted }: Review): ReviewJson {
  return {
    session: journal.id,
    turns: turns.map(({ number }) => number),
    hunks: hunks.map((hunk) => {
      const { id, path, turns, what } = hunk;
      return { id, path, turn: turns.at(-1) ?? 0, turns, what, patch: patchOf(hunk) };
    }),
    doubted: doubted.length > 0 ? doubted : undefined,
  };
}
