/** Which ignored files are worth a copy. */
import { lstatIfPresent } from "../base/disk";
import { baseName, lineage, onDisk } from "../base/paths";
import { folderKind, isLitter } from "../base/tool-files";
import { IgnoreRules } from "../snapshot/ignore";

/** Patterns are in `.gitignore` syntax, relative to the worktree's root. */
export interface ProtectPolicy {
  /** Protected although they look as if they could be rebuilt. */
  include: readonly string[];
  /** Never protected. */
  exclude: readonly string[];
  /** These come first when not all files fit. */
  credentials: readonly string[];
  /** Programs add to these all the time, as they do to logs, so only a loss in one counts as a change. */
  growing: readonly string[];
  maxFileBytes: number;
  maxFiles: number;
  maxTotalBytes: number;
  days: number;
}

/** A cache's own declaration, and what every Python environment has. */
const TAGS = ["CACHEDIR.TAG", "pyvenv.cfg"];

const COMPILED = /\.(?:o|a|lo|so|dylib|dll|exe|class)$/;

/** A log changes in every call, and copying a larger one each time would keep the agent waiting. */
export const MAX_LOG_BYTES = 1 << 20;

export function isLog(path: string): boolean {
  return path.endsWith(".log");
}

export class ProtectRules {
  private readonly include: IgnoreRules;
  private readonly exclude: IgnoreRules;
  private readonly credentials: IgnoreRules;
  private readonly growing: IgnoreRules;

  constructor(
    private readonly root: string,
    policy: ProtectPolicy,
  ) {
    this.include = IgnoreRules.of(policy.include, false);
    this.exclude = IgnoreRules.of(policy.exclude, false);
    this.credentials = IgnoreRules.of(policy.credentials, true);
    this.growing = IgnoreRules.of(policy.growing, false);
  }

  isExcluded(path: string, isFolder: boolean): boolean {
    return lineage(path).some((part) => this.exclude.matches(part, isFolder || part !== path));
  }

  isIncluded(path: string, isFolder: boolean): boolean {
    return lineage(path).some((part) => this.include.matches(part, isFolder || part !== path));
  }

  includesSomethingIn(folder: string): boolean {
    return this.include.reachesInto(folder);
  }

  isCredential(path: string): boolean {
    return this.credentials.matches(path, false);
  }

  isGrowing(path: string): boolean {
    return isLog(path) || lineage(path).some((part) => this.growing.matches(part, true));
  }

  /** In a protected folder, such as `uploads`, nothing says that a compiled file has its source here. */
  isRebuildableFile(path: string, isBesideSource: boolean): boolean {
    return isLitter(baseName(path)) || (isBesideSource && COMPILED.test(path));
  }

  /** `mayBeOutput` is false for a folder that holds source code, or lies inside a protected folder. */
  isRebuildableFolder(path: string, mayBeOutput: boolean): boolean {
    const kind = folderKind(baseName(path));
    const isToolsOwn = kind === "dependencies" || kind === "cache";
    return isToolsOwn || (mayBeOutput && kind !== undefined) || TAGS.some((tag) => this.has(path, tag));
  }

  /** A clone, or another worktree. */
  isRepository(path: string): boolean {
    return this.has(path, ".git");
  }

  private has(folder: string, name: string): boolean {
    return lstatIfPresent(onDisk(this.root, `${folder}/${name}`)) !== undefined;
  }
}
