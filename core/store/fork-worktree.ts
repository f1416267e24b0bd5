/**
 * What is known of a worktree that was made for a fork. It lies in the worktree's own git directory, so it goes when
 * the worktree does, and one that the user makes later in the same place is not taken for ours.
 */

import { listIfPresent, readIfPresent, replaceFile } from "../../git/base/disk";
import type { Location } from "../../git/base/location";
import * as is from "../../git/base/schema";
import { parseStored } from "../../git/base/stored-json";
import type { Stamps } from "../../git/copy/stamps";
import { unlessDamaged } from "../base/errors";

const ForkWorktree = is.object({
  session: is.string(),
  readOnly: is.optional(is.boolean()),
  /** The user's own checkout, from which this one descends. Earlier versions noted neither this nor a port. */
  project: is.optional(is.string()),
  port: is.optional(is.number()),
  /** The checkout that its ignored files were copied from. */
  source: is.optional(is.string()),
  /** True or absent. It began with a fetched session's files, and still has them under any later session. */
  isFetched: is.optional(is.boolean()),
  /** By path, the commits with which each of its submodules began. */
  submodules: is.optional(is.record(is.array(is.string()))),
});
export type ForkWorktree = is.Infer<typeof ForkWorktree>;

const NOTE = "mendcode-fork";

function readStored<T>(schema: is.Parser<T>, file: string): T | undefined {
  const content = readIfPresent(file);
  return content && parseStored(schema, content, file);
}

export function markForkWorktree({ gitDir }: Location, fork: ForkWorktree): void {
  replaceFile(`${gitDir}/${NOTE}`, JSON.stringify(fork));
}

export function forkOfWorktree({ gitDir, commonDir }: Location): ForkWorktree | undefined {
  return gitDir === commonDir ? undefined : readStored(ForkWorktree, `${gitDir}/${NOTE}`);
}

export function allForkWorktrees({ commonDir }: Location): ForkWorktree[] {
  return listIfPresent(`${commonDir}/worktrees`).flatMap(
    (name) => unlessDamaged(() => readStored(ForkWorktree, `${commonDir}/worktrees/${name}/${NOTE}`)) ?? [],
  );
}

/** The uncaptured files that were `copied` into the worktree, or that its set-up `made` or changed. */
export type Provided = "copied" | "made";

/** If they are not known, there are none. */
export function providedFiles({ gitDir }: Location, how: Provided): Stamps {
  const pairs = unlessDamaged(() => readStored(is.array(is.array(is.string())), `${gitDir}/mendcode-${how}`)) ?? [];
  return new Map(pairs.map(([path = "", stamp = ""]) => [path, stamp]));
}

export function noteProvided({ gitDir }: Location, how: Provided, stamps: Stamps): void {
  replaceFile(`${gitDir}/mendcode-${how}`, JSON.stringify([...stamps]));
}
