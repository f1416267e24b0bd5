/** The files that a tool may reach. */

import { readFileSync } from "node:fs";
import { lstatIfPresent, resolveLinks } from "../../../../git/base/disk";
import { isReservedName, isWithin, lineage } from "../../../../git/base/paths";
import { isBinary } from "../../../../git/base/text";
import { isAbsolute, leadsOutside, relative, resolve, whyUnusable } from "../../../../git/platform/paths";
import type { Repository } from "../../../../git/repository/repository";
import { isCredentialFile } from "../../../secrets/credential-files";
import { ToolError } from "./tool";

const MAX_FILE_BYTES = 8 << 20;

/**
 * Where a path leads once its links are followed, relative to the root. Refuses paths outside the worktree or in git's
 * own folders.
 */
export function pathInWorktree({ root, location }: Repository, given: string): string {
  if (given.includes("\0")) throw new ToolError("A path cannot hold a NUL character.");
  const full = resolve(root, given);
  // Judged first: the system would drop a name's last dot, or open the device or the server that a path names.
  if (isAbsolute(relative(root, full))) throw new ToolError(`${given} is outside the worktree.`);
  const unusable = relative(root, full)
    .split("/")
    .filter((name) => name !== "..")
    .map(whyUnusable)
    .find(Boolean);
  if (unusable) throw new ToolError(`${given} cannot be used: ${unusable}.`);
  const real = resolveLinks(full);
  const path = relative(resolveLinks(root), real);
  if (leadsOutside(path)) throw new ToolError(`${given} is outside the worktree.`);
  if (path === "") return path;
  if (path.split("/").some(isReservedName) || [location.gitDir, location.commonDir].some((dir) => isWithin(real, dir)))
    throw new ToolError(`${given} belongs to git.`);
  // A link that could not be resolved may lead anywhere once its target is made.
  for (const part of lineage(path))
    if (lstatIfPresent(`${root}/${part}`)?.isSymbolicLink()) throw new ToolError(`${part} is a broken link.`);
  return path;
}

/** Refuses files of credentials, such as `.env`, since reading needs no approval and the text goes to the model. */
export function readText({ root }: Repository, path: string): string {
  const stat = lstatIfPresent(`${root}/${path}`);
  if (!stat) throw new ToolError(`${path} does not exist.`);
  if (!stat.isFile()) throw new ToolError(`${path || "."} is not a regular file.`);
  if (isCredentialFile(path)) throw new ToolError(`${path} may hold credentials, so it is not read.`);
  if (stat.size > MAX_FILE_BYTES) throw new ToolError(`${path} is too large to read, at ${stat.size} bytes.`);
  const content = readFileSync(`${root}/${path}`);
  if (isBinary(content)) throw new ToolError(`${path} is not text.`);
  return content.toString();
}
