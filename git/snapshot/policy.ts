import { isReservedName, lineage, parentPath } from "../base/paths";
import { IgnoreRules } from "./ignore";
import type { Scope } from "./scope";
import type { SkipReason } from "./snapshot";

/** What a snapshot takes. Patterns are in `.gitignore` syntax, relative to the worktree's root. */
export interface SnapshotPolicy {
  /** Taken although ignored or secret. A folder brings all that it holds, except credentials. */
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
export interface PathContext {
  scope: Scope;
  rules: IgnoreRules;
  /** A folder above is ignored. */
  ignored: boolean;
}

export interface Verdict {
  skip?: SkipReason;
  /** An ignored folder that has to be entered, since something in it is tracked or included. */
  ignored?: boolean;
  usesIndex?: boolean;
}

export type EntryKind = "file" | "link" | "folder" | "special";

/** These include the short names that Windows gives the two files, such as `gitmod~1`. */
const GITMODULES = /^(?:\.gitmodules|gitmod~[1-4]|gi7eba~[1-9])[. ]*(?:$|:)/i;
const GITATTRIBUTES = /^(?:\.gitattributes|gitatt~[1-4]|gi7d29~[1-9])[. ]*(?:$|:)/i;

/** Why the entry cannot go into a git tree that `git fsck` accepts. Undefined if it can. */
export function unfitForTree(name: string, kind: EntryKind): SkipReason | undefined {
  if (isReservedName(name) || (kind !== "file" && GITMODULES.test(name))) return "reserved";
  if (kind === "folder" && GITATTRIBUTES.test(name)) return "reserved";
  return kind === "special" ? "special" : undefined;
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

  verdict(path: string, kind: EntryKind, { scope, rules, ignored }: PathContext): Verdict {
    const isFolder = kind === "folder";
    if (this.exclude.matches(path, isFolder)) return { skip: "excluded" };
    const named = this.include.decide(path, isFolder);
    if (named) return {};
    const isIgnored = (ignored || rules.matches(path, isFolder)) && !(named ?? this.includesFolderOf(path));
    if (!isIgnored && !(kind === "file" && this.isCredential(path))) return {};
    if (scope.tracks(path, isFolder) || (isFolder && this.include.reachesInto(path)))
      return { ignored: isFolder, usesIndex: true };
    return { skip: isIgnored ? "ignored" : "credentials", usesIndex: true };
  }

  isCredential(path: string): boolean {
    return this.credentials.matches(path, false);
  }

  private includesFolderOf(path: string): boolean {
    for (const folder of lineage(parentPath(path))) {
      const named = this.include.decide(folder, true);
      if (named !== undefined) return named;
    }
    return false;
  }
}
