import { GitError } from "../base/errors";
import type { ReflogEntry } from "./reflog";

/** Where the project's own HEAD stands. */
export interface ProjectHead {
  /** Absent before the first commit. */
  commit?: string;
  /** Absent when detached. */
  branch?: string;
}

/** A compare-and-swap. An `expected` of undefined means that the ref holds no id. */
export interface RefMove {
  name: string;
  id: string;
  expected: string | undefined;
}

/** A small file that is replaced whole, in its place among the moves of refs. Its `name` is its absolute path. */
export interface FileWrite {
  name: string;
  text: string;
}

export type RefChange = RefMove | FileWrite;

/** What a `FileWrite` is called until it is complete. */
export const UNFINISHED = ".mendcode-tmp";

export interface RefStore {
  read(name: string): string | undefined;
  /** Refs below a prefix that ends in `/`. A ref that is there but holds no id maps to undefined. */
  list(prefix: string): Map<string, string | undefined>;
  /** Whether `list` may find anything. It costs far less, and can be true of an empty folder. */
  mayHold(prefix: string): boolean;
  /** No ref moves unless it is as expected. The changes are made in order, so a crash may leave just the first ones done. */
  update(...changes: RefChange[]): void;
  remove(names: readonly string[]): void;
  /** The refs below a prefix that are files of their own. */
  looseNames(prefix: string): string[];
  /** Moves those into one file, if they name a commit that `isSound`. */
  pack(prefix: string, isSound: (id: string) => boolean): void;
  head(): ProjectHead;
  /** Of `HEAD` or `refs/stash`, oldest first. `offset` is the length in bytes that the log once had, where it is a file. */
  reflog(name: string, offset?: number): ReflogEntry[];
}

export function refMoved(name: string): GitError {
  return new GitError("busy", `${name} was moved by another program.`, "Run the command again.");
}
