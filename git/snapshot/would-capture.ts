import { readIfReadable } from "../base/disk";
import { childPath, onDisk, parentPath } from "../base/paths";
import { GitConfig } from "../repository/config";
import { repositoryAt } from "../repository/discovery";
import type { Repository } from "../repository/repository";
import { type EntryKind, Judge, type PathContext, type SnapshotPolicy } from "./policy";
import { Scope } from "./scope";

/** Whether the rules let a snapshot take a path, found out without taking one. The path need not exist yet. */
export class CaptureRules {
  private readonly judge: Judge;
  /** By folder. Undefined for one that a snapshot would not enter. */
  private readonly contexts = new Map<string, PathContext | undefined>();

  /** `coming` holds the `.gitignore` files that are not there yet, by path. */
  constructor(
    private readonly repository: Repository,
    policy: SnapshotPolicy,
    private readonly coming: ReadonlyMap<string, Buffer | undefined> = new Map(),
  ) {
    this.judge = new Judge(policy, repository.root);
  }

  takes(path: string, kind: EntryKind): boolean {
    const context = this.contextIn(parentPath(path));
    return context !== undefined && !this.judge.verdict(path, kind, context).skip;
  }

  private contextIn(folder: string): PathContext | undefined {
    if (this.contexts.has(folder)) return this.contexts.get(folder);
    const context = this.enter(folder);
    const ignoreFile = childPath(folder, ".gitignore");
    const source = readIfReadable(onDisk(this.repository.root, ignoreFile)) ?? this.coming.get(ignoreFile);
    if (context && source) context.rules = context.scope.rulesIn(folder, source, context.rules);
    this.contexts.set(folder, context);
    return context;
  }

  private enter(folder: string): PathContext | undefined {
    const { root, location, config, env } = this.repository;
    const startOf = (scope: Scope) => ({ scope, rules: scope.rules, ignored: false });
    if (folder === "") return startOf(new Scope(location, config, ""));
    const outer = this.contextIn(parentPath(folder));
    const verdict = outer && this.judge.verdict(folder, "folder", outer);
    if (!outer || verdict?.skip) return undefined;
    const nested = repositoryAt(`${root}/${folder}`);
    if (nested) return startOf(new Scope(nested, new GitConfig(nested, env), folder, outer.scope));
    return { ...outer, ignored: verdict?.ignored ?? false };
  }
}
