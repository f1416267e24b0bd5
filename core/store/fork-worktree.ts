/**
 * Which fork a worktree was made for. The note lies in the worktree's own git directory, so it goes when the worktree
 * does, and one that the user makes later in the same place is not taken for ours.
 */

import { readIfPresent, replaceFile } from "../../git/base/disk";
import * as is from "../../git/base/schema";
import { parseStored } from "../../git/base/stored-json";
import type { Repository } from "../../git/repository/repository";

type Location = Repository["location"];

const ForkWorktree = is.object({ session: is.string(), readOnly: is.optional(is.boolean()) });
type ForkWorktree = is.Infer<typeof ForkWorktree>;

const noteFile = ({ gitDir }: Location) => `${gitDir}/mendcode-fork`;

export function markForkWorktree(location: Location, fork: ForkWorktree): void {
  replaceFile(noteFile(location), JSON.stringify(fork));
}

export function forkOfWorktree(location: Location): ForkWorktree | undefined {
  const note = location.gitDir === location.commonDir ? undefined : readIfPresent(noteFile(location));
  return note && parseStored(ForkWorktree, note.toString(), noteFile(location));
}
