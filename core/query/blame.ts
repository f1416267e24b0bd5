import type { Repository } from "../../git/repository/repository";
import type { BlamedLine, BlameOptions } from "../blame/blame";
import { blame } from "../blame/blame";

type NoAuthor = { session: null; turn: null; preview: null };

/** A line that no live turn wrote has nulls in place of its author. */
export type BlamedLineJson = { line: number; text: string } & (NonNullable<BlamedLine["author"]> | NoAuthor);

export interface BlameJson {
  path: string;
  lines: BlamedLineJson[];
}

export interface BlamedFile {
  json: BlameJson;
  /** The same lines, each with its author as one value. */
  lines: BlamedLine[];
  /** The ids of sessions that could not be read in full. */
  unreadable: string[];
}

function lineJson({ line, text, author }: BlamedLine): BlamedLineJson {
  // The nulls also fix the order of the keys for a line that has an author.
  const unowned = { line, session: null, turn: null, preview: null };
  return author ? { ...unowned, ...author, text } : { ...unowned, text };
}

/** `path` is relative to the worktree's root. */
export function queryBlame(repository: Repository, path: string, options?: BlameOptions): BlamedFile {
  const { lines, unreadable } = blame(repository, path, options);
  return { json: { path, lines: lines.map(lineJson) }, lines, unreadable };
}
