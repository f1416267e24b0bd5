/** The releases, with what this user has not been shown yet. */

import { readIfPresent, replaceFile } from "../../git/base/disk";
import { dataHome, type Environment } from "../../git/base/environment";
import { unlessUserError } from "../base/errors";
import { type Capability, RELEASES, type Release } from "./releases";

export interface ShownRelease extends Release {
  capabilities: (Capability & { isNew: boolean })[];
}

/** What `changelog` prints with `--json`. */
export interface ChangelogJson {
  releases: ShownRelease[];
  /** How many capabilities are new. At the first look, all are. */
  new: number;
}

/** An id on each line. */
function seenFile(env: Environment): string {
  return `${dataHome(env)}/mendcode/changelog-seen`;
}

function readSeen(env: Environment): Set<string> {
  const text = unlessUserError(() => readIfPresent(seenFile(env)))?.toString() ?? "";
  return new Set(text.split(/\s+/).filter(Boolean));
}

export function queryChangelog(env: Environment, { onlyNew }: { onlyNew: boolean }): ChangelogJson {
  const seen = readSeen(env);
  const releases = RELEASES.map((release) => ({
    ...release,
    capabilities: release.capabilities
      .map((capability) => ({ ...capability, isNew: !seen.has(capability.id) }))
      .filter(({ isNew }) => isNew || !onlyNew),
  })).filter(({ capabilities }) => capabilities.length > 0);
  return { releases, new: releases.flatMap(({ capabilities }) => capabilities).filter(({ isNew }) => isNew).length };
}

/** It keeps the ids that a later version has shown, so that going back and forth marks nothing twice. */
export function markAllSeen(env: Environment): void {
  const ids = RELEASES.flatMap(({ capabilities }) => capabilities.map(({ id }) => id));
  replaceFile(seenFile(env), `${[...readSeen(env).union(new Set(ids))].join("\n")}\n`, 0o600);
}
