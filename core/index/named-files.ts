/** An imported turn has no snapshot. What its tools say that they wrote stands in for its changes, in a search. */
import { posix } from "node:path";
import { isWithin } from "../../git/base/paths";
import { worktreeRoots } from "../../git/repository/discovery";
import type { Repository } from "../../git/repository/repository";
import { filesOfPatch, filesWrittenBy } from "../agents/shared/written-files";
import { unlessDamaged } from "../base/errors";
import type { SessionState } from "../model/state";
import { commandOf, type Item } from "../model/transcript";
import { ancestorsOf } from "../store/family";
import { Journal } from "../store/journal";

/** Where an imported conversation took place. */
export interface Whereabouts {
  /** The agent's working directory, if its log names one. */
  directory: string | undefined;
  /** This repository's worktrees, the innermost first. */
  roots: readonly string[];
}

/** A fork has no origin of its own, so its imported turns have that of the session from which it descends. */
export function whereaboutsOf(repository: Repository, state: SessionState): Whereabouts {
  const importedAs = (id: string) => unlessDamaged(() => Journal.open(repository, id)?.state.origin) ?? [];
  const origin = state.origin ?? ancestorsOf(state).flatMap(importedAs)[0];
  const roots = [repository.root, ...worktreeRoots(repository.location)].sort((a, b) => b.length - a.length);
  return { directory: origin?.directory, roots };
}

const ON_DRIVE = /^[a-z]:[\\/]/i;

/** A log from Windows has paths such as `C:\shop\cart.ts`, in which the drive's letter may be in either case. */
function withSlashes(path: string): string {
  return path.replaceAll("\\", "/").replace(/^[a-z]:/i, (drive) => `/${drive.toLowerCase()}`);
}

/**
 * The path from the project's root, or undefined if it lies outside. The directory of a conversation from another
 * machine or folder counts as that root. If the log names no directory, such a path stays absolute.
 */
export function projectPathOf(named: string, { directory, roots }: Whereabouts): string | undefined {
  const isWindows = ON_DRIVE.test(directory ?? named);
  const spelled = (path: string) => (isWindows ? withSlashes(path) : path);
  const known = roots.map((root) => (ON_DRIVE.test(root) ? withSlashes(root) : root));
  const start = directory ? posix.resolve("/", spelled(directory)) : (known[0] ?? "/");
  const path = posix.resolve(start, spelled(named));
  const root = [...known, start].find((folder) => isWithin(path, folder));
  if (root !== undefined) return posix.relative(root, path) || undefined;
  return directory ? undefined : path;
}

function filesOf(item: Item): string[] {
  if (!item.tool || item.status === "failed" || item.status === "cancelled") return [];
  // Older versions of Codex ran `apply_patch` as a shell command.
  const command = commandOf(item) ?? "";
  const patched = /\bapply_patch\b/.test(command) ? filesOfPatch(command) : [];
  return filesWrittenBy(item.tool.name, item.tool.input) ?? patched;
}

export function namedFiles(items: readonly Item[], whereabouts: Whereabouts): string[] {
  return [...new Set(items.flatMap(filesOf).flatMap((named) => projectPathOf(named, whereabouts) ?? []))];
}
