import { lstatSync } from "node:fs";
import { lstatIfPresent, readIfPresent, resolveLinks } from "../base/disk";
import { GitError, isAbsent, isDenied } from "../base/errors";
import { childPath, onDisk, toByteString } from "../base/paths";
import { GitConfig } from "../repository/config";
import { repositoryAt } from "../repository/discovery";
import type { Repository } from "../repository/repository";
import type { CachedFolder } from "./cache-block";
import type { Folder, ScopeFingerprint, WatchedFile } from "./folder";
import { type Listed, listFolder, listingOf } from "./listing";
import type { NativeStat } from "./native-stat";
import { Judge, type PathContext, type SnapshotPolicy, type Verdict } from "./policy";
import { type ModeRules, recordedMode } from "./recorded-modes";
import { fingerprint, Scope } from "./scope";
import { distrusted, type Stamp, sameStamp } from "./stamp";

/** A folder that the walk entered. Each child is a subfolder, entered in turn or taken from the cache whole. */
export interface Visit {
  folder: Folder;
  /** The folder as the last scan saw it. */
  before?: Folder;
  children: (Visit | CachedFolder)[];
}

/** A file whose content is not known from the cache. */
export interface PendingFile {
  path: string;
  name: string;
  file: WatchedFile;
  folder: Folder;
  /** The last scan trusted another stamp of the very same inode. */
  isRewritten: boolean;
}

/** A file whose stat data has to be read again. */
interface FileToWatch {
  name: string;
  old: WatchedFile | undefined;
  skip: Verdict["skip"];
}

interface Context extends PathContext {
  /** Rules above have changed, so no earlier verdict can be reused. */
  rulesChanged: boolean;
  /** The set of tracked paths has changed, so verdicts that depended on the index cannot be reused. */
  trackedChanged: boolean;
  absentRules?: ScopeFingerprint["absentRules"];
}

/** Walks the folders that have changed since the cache was written, or all of them if there is none. */
export class Walk {
  readonly pending: PendingFile[] = [];
  readonly rootScope: Scope;
  readonly judge: Judge;
  private readonly storage: string;
  private readonly pathsByTopFolder = new Map<string, number>();
  pathCount = 0;

  constructor(
    private readonly repository: Repository,
    private readonly policy: SnapshotPolicy,
    private readonly native: NativeStat | undefined,
    private readonly trustsFolderTimes: boolean,
    private readonly modeRules: ModeRules | undefined,
  ) {
    this.judge = new Judge(policy, repository.root);
    this.storage = resolveLinks(repository.location.commonDir);
    this.rootScope = new Scope(repository.location, repository.config, "");
  }

  run(cached: CachedFolder | undefined): Visit {
    const scope = this.rootScope;
    const context = { scope, rules: scope.rules, ignored: false, rulesChanged: false, trackedChanged: false };
    return this.enter(this.blankFolder(""), cached, context);
  }

  private blankFolder(path: string): Folder {
    const { mtimeMs, ctimeMs, size, ino, mode } = lstatSync(onDisk(this.repository.root, path));
    const stat = {
      mtimeMs,
      ctimeMs,
      size,
      ino,
      mode,
      recordedMode: this.modeRules && recordedMode(this.modeRules, mode, undefined),
    };
    const stamp = this.trustsFolderTimes ? stat : distrusted(stat);
    return { path, stamp, files: new Map(), subfolders: [], skipped: [], usesIndex: false };
  }

  /** Undefined if the folder has gone since it was listed. */
  private visit(path: string, cached: CachedFolder | undefined, context: Context): Visit | undefined {
    const pendingBefore = this.pending.length;
    let folder: Folder | undefined;
    try {
      folder = this.blankFolder(path);
      return (folder.stamp.mode & 0o170000) === 0o040000 ? this.enter(folder, cached, context) : undefined;
    } catch (error) {
      this.pending.length = pendingBefore;
      if (isAbsent(error)) return undefined;
      if (!folder || !(isDenied(error) || (error instanceof GitError && error.code === "damaged"))) throw error;
      const unreadable: Folder = {
        path,
        stamp: distrusted(folder.stamp),
        files: new Map(),
        subfolders: [],
        skipped: [],
        usesIndex: false,
        skip: "unreadable",
      };
      return { folder: unreadable, children: [] };
    }
  }

  private enter(folder: Folder, cached: CachedFolder | undefined, outer: Context): Visit {
    // The repository itself may lie in the worktree, under another name than `.git`.
    if (`${this.repository.root}/${folder.path}` === this.storage)
      return { folder: { ...folder, skip: "reserved" }, children: [] };
    const before = cached?.decode(this.repository.objects.hashBytes);
    const inScope = this.enterScope(folder, before, outer);
    if (!inScope) return { folder: { ...folder, skip: "worktree" }, children: [] };
    const context = this.readRules(folder, before, inScope);
    const reusesVerdicts =
      before && !before.skip && !context.rulesChanged && !(context.trackedChanged && before.usesIndex);
    const earlier = reusesVerdicts ? listingOf(before) : [];
    folder.usesIndex = reusesVerdicts ? before.usesIndex : this.modeRules !== undefined;
    const listing =
      reusesVerdicts && this.trustsFolderTimes && sameStamp(before.stamp, folder.stamp)
        ? earlier
        : this.list(folder, earlier, context);
    this.count(folder.path, 1 + listing.filter(([, isFolder, { skip }]) => !isFolder && !skip).length);

    const children: Visit["children"] = [];
    const known = new Map(
      before?.subfolders.map((subfolder, at) => [subfolder.name, { subfolder, block: cached?.children[at] }]),
    );
    const toWatch: FileToWatch[] = [];
    for (const [name, isFolder, { skip, ignored = false }] of listing) {
      // A `.gitignore` is watched even where it is not captured, so that a change to its rules is noticed.
      if (skip && (isFolder || name !== ".gitignore" || skip === "special")) {
        folder.skipped.push({ name, reason: skip, isFolder });
      } else if (isFolder) {
        const path = childPath(folder.path, name);
        const { subfolder, block } = known.get(name) ?? {};
        const rulesChanged = context.rulesChanged || subfolder?.ignored !== ignored;
        const isClean = block && !block.dirty && !rulesChanged && !(context.trackedChanged && block.usesIndexBelow);
        if (isClean) this.count(path, block.pathCount);
        const child = isClean ? block : this.visit(path, block, { ...context, ignored, rulesChanged });
        if (!child) continue;
        children.push(child);
        folder.subfolders.push({ name, ignored, tree: subfolder?.tree });
      } else {
        const old = before?.files.get(name);
        if (old && reusesVerdicts && !cached?.stale) folder.files.set(name, old);
        else toWatch.push({ name, old: reusesVerdicts || old?.id ? old : undefined, skip });
      }
    }
    const names = toWatch.map(({ name }) => toByteString(name));
    const stamps =
      names.length > 0 && this.native?.stamps(toByteString(`${this.repository.root}/${folder.path}`), names);
    for (const [at, file] of toWatch.entries()) this.watch(folder, file, stamps ? stamps[at] : undefined);
    if (this.modeRules) this.recordModes(folder, this.modeRules, reusesVerdicts ? before : undefined, context.scope);
    return { folder, before, children };
  }

  private watch(folder: Folder, { name, old, skip }: FileToWatch, known: Stamp | undefined): void {
    const path = childPath(folder.path, name);
    const stamp = known ?? lstatIfPresent(onDisk(this.repository.root, path));
    if (!stamp) return;
    const isKnown = old && (old.id || old.skip === "too_large") && sameStamp(old.stamp, stamp);
    const { mtimeMs, ctimeMs, size, ino, mode } = stamp;
    const file = isKnown && !skip ? old : { stamp: { mtimeMs, ctimeMs, size, ino, mode }, skip };
    folder.files.set(name, file);
    const isRewritten = old !== undefined && old.stamp.ctimeMs > 0 && old.stamp.ino >>> 0 === ino >>> 0;
    if (!isKnown && !skip) this.pending.push({ path, name, file, folder, isRewritten });
  }

  /** `before` is given if git's index has not changed since. That spares most scans reading it. */
  private recordModes({ path, files }: Folder, rules: ModeRules, before: Folder | undefined, scope: Scope): void {
    for (const [name, { stamp }] of files) {
      const old = before?.files.get(name)?.stamp;
      stamp.recordedMode =
        old?.mode === stamp.mode
          ? old.recordedMode
          : recordedMode(rules, stamp.mode, scope.trackedMode(childPath(path, name)));
    }
  }

  /** Undefined for another worktree of this same repository, which has sessions of its own. */
  private enterScope(folder: Folder, before: Folder | undefined, outer: Context): Context | undefined {
    let scope = this.rootScope;
    if (folder.path) {
      const { root, location, env } = this.repository;
      if (!lstatIfPresent(onDisk(root, `${folder.path}/.git`)))
        return before?.scope ? { ...outer, rulesChanged: true } : outer;
      const nested = repositoryAt(`${root}/${folder.path}`);
      if (nested?.commonDir === location.commonDir) return undefined;
      // A `.git` that leads nowhere, as in a clone still under way, marks a repository with nothing tracked.
      const gitDir = `${root}/${folder.path}/.git`;
      const found = nested ?? { root, gitDir, commonDir: gitDir, isPrivate: false };
      scope = new Scope(found, new GitConfig(found, env), folder.path, outer.scope);
    }
    folder.scope = scope.fingerprint(before?.scope, this.modeRules !== undefined);
    return {
      scope,
      rules: scope.rules,
      ignored: false,
      rulesChanged:
        folder.scope.rules !== before?.scope?.rules ||
        !Bun.deepEquals(folder.scope.absentRules, before.scope.absentRules),
      absentRules: folder.scope.absentRules,
      trackedChanged: outer.trackedChanged || folder.scope.tracked !== before?.scope?.tracked,
    };
  }

  private readRules(folder: Folder, before: Folder | undefined, outer: Context): Context {
    const path = childPath(folder.path, ".gitignore");
    const file = onDisk(this.repository.root, path);
    // Like git, this follows no link to a `.gitignore`.
    const source = lstatIfPresent(file)?.isFile()
      ? readIfPresent(file)
      : this.repository.objects.find(outer.absentRules?.[path] ?? "")?.content;
    folder.rules = source && fingerprint(source);
    return {
      ...outer,
      rules: source ? outer.scope.rulesIn(folder.path, source, outer.rules) : outer.rules,
      rulesChanged: outer.rulesChanged || folder.rules !== before?.rules,
    };
  }

  private list(folder: Folder, earlier: readonly Listed[], context: Context): Listed[] {
    return listFolder(this.repository.root, folder.path, earlier, (path, kind) => {
      const verdict = this.judge.verdict(path, kind, context);
      if (verdict.usesIndex) folder.usesIndex = true;
      return verdict;
    });
  }

  private count(path: string, paths: number): void {
    const top = path.split("/", 1)[0] || ".";
    this.pathsByTopFolder.set(top, (this.pathsByTopFolder.get(top) ?? 0) + paths);
    this.pathCount += paths;
    if (this.pathCount <= this.policy.maxPaths) return;
    const largest = [...this.pathsByTopFolder].sort((a, b) => b[1] - a[1]).slice(0, 3);
    const listed = largest.map(([name, count]) => `${name}/ (${count})`).join(", ");
    throw new GitError(
      "too_large",
      `The worktree has more than ${this.policy.maxPaths} paths. Largest so far: ${listed}.`,
      "Ignore those folders, list them under snapshot.exclude, or raise limits.paths.",
    );
  }
}
