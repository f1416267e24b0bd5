import { baseName, isReservedName } from "../paths";
import { IgnoreRules } from "./ignore";
import type { Scope } from "./scope";
import type { SkipReason } from "./snapshot";

/** What a snapshot takes. Patterns are in `.gitignore` syntax, relative to the worktree's root. */
export interface SnapshotPolicy {
  /** Taken although ignored or secret. */
  include: readonly string[];
  /** Never taken. */
  exclude: readonly string[];
  /** Taken only when tracked. */
  credentials: readonly string[];
  maxFileBytes: number;
  maxNewBytes: number;
  maxPaths: number;
}

/** Where in the tree an entry stands. */
export interface Surroundings {
  scope: Scope;
  rules: IgnoreRules;
  /** A folder above is ignored. */
  ignored: boolean;
}

export interface Verdict {
  skip?: SkipReason;
  /** An ignored folder that has to be entered all the same. */
  ignored?: boolean;
  usesIndex?: boolean;
}

/** Decides by name alone whether an entry belongs in a snapshot. */
export class Judge {
  private readonly include: IgnoreRules;
  private readonly exclude: IgnoreRules;
  private readonly credentials: IgnoreRules;

  constructor(policy: SnapshotPolicy) {
    this.include = IgnoreRules.of(policy.include, false);
    this.exclude = IgnoreRules.of(policy.exclude, false);
    this.credentials = IgnoreRules.of(policy.credentials, true);
  }

  verdict(
    path: string,
    kind: "file" | "link" | "folder" | "special",
    { scope, rules, ignored }: Surroundings,
  ): Verdict {
    const isFolder = kind === "folder";
    const name = baseName(path);
    // `git fsck` rejects a tree that holds any of these.
    if (isReservedName(name) || (kind !== "file" && name.toLowerCase() === ".gitmodules")) return { skip: "reserved" };
    if (kind === "special") return { skip: "special" };
    if (this.exclude.matches(path, isFolder)) return { skip: "excluded" };
    if (this.include.matches(path, isFolder)) return {};
    const isIgnored = ignored || rules.matches(path, isFolder);
    if (!isIgnored && !(kind === "file" && this.credentials.matches(path, false))) return {};
    if (scope.tracks(path) || (isFolder && this.include.reachesInto(path)))
      return { ignored: isFolder, usesIndex: true };
    return { skip: isIgnored ? "ignored" : "credentials", usesIndex: true };
  }
}
