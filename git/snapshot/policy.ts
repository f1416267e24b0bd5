import { foldsCase } from "../base/name-folding";
import { isReservedName, lineage, parentPath } from "../base/paths";
import { whyUnusable } from "../platform/paths";
import type { Survey } from "../watch/mailbox";
import { IgnoreRules } from "./ignore";
import type { Scope } from "./scope";
import type { SkipReason } from "./snapshot";

/** Only the folders that the watcher suspects are checked. A write that sent no event is found only by a survey. */
export interface Trust {
  survey?: Survey;
}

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
  /** Whether the worktree is to have a watcher. */
  watch?: "auto" | "on" | "off";
  /** Without this, every file is checked. */
  trust?: Trust;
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

/** Why the entry cannot go into a git tree that `git fsck` accepts, or could not be put back. Undefined if it can. */
export function unfitForTree(name: string, kind: EntryKind): SkipReason | undefined {
  if (isReservedName(name) || whyUnusable(name) || (kind !== "file" && GITMODULES.test(name))) return "reserved";
  if (kind === "folder" && GITATTRIBUTES.test(name)) return "reserved";
  return kind === "special" ? "special" : undefined;
}

/** Decides by name alone whether an entry belongs in a snapshot. */
export class Judge {
  private readonly include: IgnoreRules;
  private readonly exclude: IgnoreRules;
  private readonly credentials: IgnoreRules;

  /** The patterns fold case if the worktree's `root` does. */
  constructor(policy: SnapshotPolicy, root: string) {
    const hasPatterns = policy.include.length + policy.exclude.length > 0;
    const folds = hasPatterns && foldsCase(root);
    const composed = (patterns: readonly string[]) => patterns.map((pattern) => pattern.normalize("NFC"));
    this.include = IgnoreRules.of(composed(policy.include), folds);
    this.exclude = IgnoreRules.of(composed(policy.exclude), folds);
    this.credentials = IgnoreRules.of(policy.credentials, true);
  }

  verdict(path: string, kind: EntryKind, { scope, rules, ignored }: PathContext): Verdict {
    const isFolder = kind === "folder";
    const composed = path.normalize("NFC");
    if (this.exclude.matches(composed, isFolder)) return { skip: "excluded" };
    const named = this.include.decide(composed, isFolder);
    if (named) return {};
    const isIgnored =
      (ignored || rules.matches(scope.asGitSees(path), isFolder)) && !(named ?? this.includesFolderOf(composed));
    if (!isIgnored && !(kind === "file" && this.isCredential(path))) return {};
    if (scope.tracks(path, isFolder) || (isFolder && this.include.reachesInto(composed)))
      return { ignored: isFolder, usesIndex: true };
    return { skip: isIgnored ? "ignored" : "credentials", usesIndex: true };
  }

  isCredential(path: string): boolean {
    return this.credentials.matches(path, false);
  }

  private includesFolderOf(path: string): boolean {
    if (this.include.hasNoRule()) return false;
    for (const folder of lineage(parentPath(path))) {
      const named = this.include.decide(folder, true);
      if (named !== undefined) return named;
    }
    return false;
  }
}
