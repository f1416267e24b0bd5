/** Which of the paths that no snapshot holds go into a new checkout. */

import { existsSync } from "node:fs";
import { lstatIfPresent, namesIn } from "../base/disk";
import { isAbsent, isDenied } from "../base/errors";
import { baseName, childPath, lineage, onDisk, parentPath } from "../base/paths";
import { folderKind } from "../base/tool-files";
import { IgnoreRules } from "../snapshot/ignore";

export type WhyLeft =
  | "absolute_paths"
  | "agent_state"
  | "credentials"
  | "no_space"
  | "not_ignored"
  | "too_large"
  | "unlisted"
  | "unreadable"
  | "worktree";

export interface Left {
  path: string;
  reason: WhyLeft;
}

/** Patterns are in `.gitignore` syntax, relative to the checkout's root. */
export interface CopyPolicy {
  /** The user's list of what to copy. Without one, everything is. */
  list?: readonly string[];
  /** Left unless the list names it. */
  agentState: readonly string[];
  /** Never copied. */
  credentials: readonly string[];
  /** Paths that something else will write in the new checkout. */
  writtenLater: ReadonlySet<string>;
  /** Of all the files that the file system cannot clone. */
  maxBytes: number;
}

/** Python environments, and the build folders of CMake and Meson. A copy of one would go on using the original. */
const MARKS_OF_ABSOLUTE_PATHS = ["pyvenv.cfg", "conda-meta", "CMakeCache.txt", "meson-private"];
const FOLDERS_OF_ENVIRONMENTS = new Set([".tox", ".nox", ".direnv", ".devenv", ".pixi"]);

/** In a copy these are stale, or stand for a program that runs in the old checkout. */
const USELESS = /^__pycache__$|\.(?:pid|sw[op])$/;

/** A pattern such as `*`, which takes everything and names nothing. */
const CATCH_ALL = /^[*/]+\s*$/;

export class Selection {
  readonly left: Left[] = [];
  private readonly list: IgnoreRules | undefined;
  private readonly named: IgnoreRules;
  private readonly agentState: IgnoreRules;
  private readonly credentials: IgnoreRules;
  private readonly boundFolders = new Map<string, boolean>();

  constructor(
    private readonly root: string,
    private readonly policy: CopyPolicy,
  ) {
    const { list, agentState, credentials } = policy;
    this.list = list && IgnoreRules.of(list, false);
    this.named = IgnoreRules.of(list?.filter((pattern) => !CATCH_ALL.test(pattern)) ?? [], false);
    this.agentState = IgnoreRules.of(agentState, false);
    this.credentials = IgnoreRules.of(credentials, true);
  }

  /** The topmost paths at or below an uncaptured one that the list takes. */
  listed(path: string): string[] {
    const found = this.listedFrom(path);
    if (found.length === 0 && !this.isPassedOver(path)) this.leave(path, "unlisted");
    return found;
  }

  /**
   * Whether a topmost path may be copied. The folders above it count too: a Python environment has a `.gitignore` of
   * its own, and so is not ignored itself, though all that it holds is.
   */
  admitsTop(path: string, isFolder: boolean): boolean {
    const isBound = (folder: string) => {
      const verdict = this.boundFolders.get(folder) ?? this.holdsAbsolutePaths(folder);
      if (verdict && !this.boundFolders.has(folder)) this.leave(folder, "absolute_paths");
      this.boundFolders.set(folder, verdict);
      return verdict;
    };
    return !lineage(parentPath(path)).some(isBound) && this.admits(path, isFolder, false);
  }

  /** Whether an entry may be copied, given that its folder is. A package's files are all its own, whatever their names. */
  admits(path: string, isFolder: boolean, isInDependencies: boolean): boolean {
    if (this.list?.decide(path, isFolder) === false && !(isFolder && this.list.reachesInto(path))) return false;
    if (isInDependencies) return true;
    if (this.isPassedOver(path)) return false;
    if (this.agentState.matches(path, isFolder) && !this.isNamed(path, isFolder))
      return this.leave(path, "agent_state");
    return !this.credentials.matches(path, isFolder) || this.leave(path, "credentials");
  }

  /** Whether a folder may be copied, by the `names` in it. */
  admitsContent(folder: string, names: readonly string[]): boolean {
    // A `.git` that is a file or a link leads to a git directory, which the copy would then share with the original.
    if (names.includes(".git") && !lstatIfPresent(onDisk(this.root, `${folder}/.git`))?.isDirectory())
      return this.leave(folder, "worktree");
    return !this.holdsAbsolutePaths(folder, names) || this.leave(folder, "absolute_paths");
  }

  leave(path: string, reason: WhyLeft): false {
    this.left.push({ path, reason });
    return false;
  }

  private isPassedOver(path: string): boolean {
    return this.policy.writtenLater.has(path) || USELESS.test(baseName(path));
  }

  private isNamed(path: string, isFolder: boolean): boolean {
    return nearestVerdict(this.named, path, isFolder) === true;
  }

  private holdsAbsolutePaths(folder: string, names?: readonly string[]): boolean {
    const has = (name: string) => names?.includes(name) ?? lstatIfPresent(onDisk(this.root, `${folder}/${name}`));
    const isBound = FOLDERS_OF_ENVIRONMENTS.has(baseName(folder)) || MARKS_OF_ABSOLUTE_PATHS.some(has);
    return isBound && !this.isNamed(folder, true);
  }

  private listedFrom(path: string): string[] {
    const { list, root } = this;
    const stat = lstatIfPresent(onDisk(root, path));
    if (!stat || !list) return stat ? [path] : [];
    const verdict = nearestVerdict(list, path, stat.isDirectory());
    if (verdict || !stat.isDirectory()) return verdict ? [path] : [];
    // A pattern such as `.env` means the project's own, and not one in some package or in another checkout.
    const kind = folderKind(baseName(path));
    const isForeign = kind === "dependencies" || kind === "cache" || repositoryMarkIn(root, path);
    if ((isForeign || verdict === false) && !list.reachesInto(path)) return [];
    return (
      this.readable(path, () => namesIn(onDisk(root, path)))?.flatMap((name) =>
        this.listedFrom(childPath(path, name)),
      ) ?? []
    );
  }

  /** Undefined for a path that has gone meanwhile, or that is closed to this user. */
  readable<T>(path: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      this.noteUnreadable(path, error);
      return undefined;
    }
  }

  noteUnreadable(path: string, error: unknown): void {
    if (isDenied(error)) this.leave(path, "unreadable");
    else if (!isAbsent(error)) throw error;
  }
}

function repositoryMarkIn(root: string, folder: string): boolean {
  return existsSync(onDisk(root, `${folder}/.git`));
}

/** What the patterns say of a path, or else of the nearest folder above it of which they say anything. */
function nearestVerdict(rules: IgnoreRules, path: string, isFolder: boolean): boolean | undefined {
  return lineage(path)
    .map((part) => rules.decide(part, isFolder || part !== path))
    .find((verdict) => verdict !== undefined);
}
