import { lstatIfPresent, readIfReadable } from "../base/disk";
import type { Location } from "../base/location";
import { baseName, childPath, fromByteString, lineage, toByteString } from "../base/paths";
import { HASH_BYTES } from "../objects/object";
import type { GitConfig } from "../repository/config";
import { hashNameOf } from "../repository/repository";
import type { ScopeFingerprint } from "./folder";
import { IgnoreRules } from "./ignore";
import { IndexFile } from "./index-file";

export function fingerprint(data: string | Buffer): string {
  return Bun.hash(data).toString(36);
}

/** The topmost paths that a sparse checkout leaves out. */
function sparseRoots({ entries }: IndexFile): string[] {
  const present = new Set(entries.flatMap(({ path, skipped }) => (skipped ? [] : [...lineage(path)])));
  const roots = new Set<string>();
  for (const { path, skipped } of entries) {
    const root = skipped && [...lineage(path.replace(/\/$/, ""))].findLast((folder) => !present.has(folder));
    if (root) roots.add(fromByteString(root));
  }
  return [...roots];
}

/** The part of the worktree that one repository governs. A nested repository brings its own excludes and index. */
export class Scope {
  readonly ignoreCase: boolean;
  private readonly precomposes: boolean;
  /** The user's global excludes and `info/exclude`. */
  readonly rules: IgnoreRules;
  private readonly rulesHash: string;
  private loadedIndex: IndexFile | undefined;
  private foldedPaths: Set<string> | undefined;

  constructor(
    private readonly location: Location,
    private readonly config: GitConfig,
    private readonly path: string,
    private readonly outer?: Scope,
  ) {
    this.ignoreCase = config.flag("core.ignorecase");
    this.precomposes = config.flag("core.precomposeunicode");
    const excludesFile = config.file("core.excludesfile", "ignore");
    const global = (excludesFile && readIfReadable(excludesFile)) || Buffer.alloc(0);
    const local = readIfReadable(`${location.commonDir}/info/exclude`) ?? Buffer.alloc(0);
    this.rules = this.rulesIn(path, local, this.rulesIn(path, global));
    this.rulesHash = `${fingerprint(global)} ${fingerprint(local)} ${this.ignoreCase}${this.precomposes ? " composed" : ""}`;
  }

  /** Git for macOS composes the names that a disk lists, for its index and its rules alike. */
  asGitSees(path: string): string {
    return this.precomposes ? path.normalize("NFC") : path;
  }

  /** The rules of an ignore file in a folder. They are to be given paths as git sees them. */
  rulesIn(folder: string, source: Buffer, outer?: IgnoreRules): IgnoreRules {
    return new IgnoreRules(source, this.asGitSees(folder), this.ignoreCase, outer);
  }

  index(): IndexFile {
    this.loadedIndex ??= new IndexFile(this.location.gitDir, HASH_BYTES[hashNameOf(this.config)]);
    return this.loadedIndex;
  }

  private inIndex(path: string): string {
    return toByteString(this.asGitSees(this.path ? path.slice(this.path.length + 1) : path));
  }

  trackedMode(path: string): number | undefined {
    const entry = this.index().find(this.inIndex(path));
    return entry && this.index().modeOf(entry);
  }

  /** A folder is tracked if anything in it is. A file that has replaced such a folder is not tracked. */
  tracks(path: string, isFolder: boolean): boolean {
    const relative = this.inIndex(path);
    if (isFolder ? this.index().tracks(relative) : this.index().find(relative)) return true;
    // A repository can be made around files that the one outside it tracks.
    if (this.outer?.tracks(path, isFolder)) return true;
    if (!this.ignoreCase) return false;
    this.foldedPaths ??= new Set(this.index().entries.flatMap((entry) => [...lineage(entry.path.toLowerCase())]));
    return this.foldedPaths.has(relative.toLowerCase());
  }

  /** Reads the index only if it has been rewritten, and reports a change only if its paths or their modes differ. */
  fingerprint(previous: ScopeFingerprint | undefined, withModes: boolean): ScopeFingerprint {
    const stat = lstatIfPresent(`${this.location.gitDir}/index`);
    const isSparse = this.config.flag("core.sparsecheckout");
    const indexStamp = `${stat?.ino} ${stat?.size} ${stat?.ctimeMs} ${isSparse}`;
    if (previous?.indexStamp === indexStamp) return { ...previous, rules: this.rulesHash };
    const index = this.index();
    const tracked = fingerprint(
      index.entries.map((entry) => (withModes ? `${index.modeOf(entry)} ${entry.path}` : entry.path)).join("\0"),
    );
    const absentRules = Object.fromEntries(
      index.entries
        .filter(({ path, skipped }) => skipped && baseName(path) === ".gitignore")
        .map((entry) => [childPath(this.path, fromByteString(entry.path)), index.idOf(entry)]),
    );
    return { rules: this.rulesHash, indexStamp, tracked, sparse: isSparse ? sparseRoots(index) : [], absentRules };
  }
}
