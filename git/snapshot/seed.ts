import { readIfPresent } from "../base/disk";
import { childPath, onDisk, parentPath, toByteString } from "../base/paths";
import { systemFiles } from "../repository/config-sources";
import type { Repository } from "../repository/repository";
import { IgnoreRules } from "./ignore";
import type { IndexFile } from "./index-file";
import { SecondThread } from "./second-thread";
import { type Stamp, sameTime } from "./stamp";

/** Attributes under which git stores other bytes than the file's, possibly just as many. */
const CONVERTING = /\s(?:filter|ident|working-tree-encoding)\b/;

/** The patterns of an attributes file that convert content. A quoted, negated or macro pattern matches everything. */
function convertingPatterns(file: Buffer | undefined): Buffer | undefined {
  const lines = file?.toString("latin1").split("\n") ?? [];
  const patterns = lines.filter((line) => CONVERTING.test(line)).map((line) => line.trim().split(/\s/, 1)[0] ?? "");
  if (patterns.length === 0) return undefined;
  return Buffer.from(
    patterns.map((pattern) => (/^(?:["!]|\[attr\])/.test(pattern) ? "*" : pattern)).join("\n"),
    "latin1",
  );
}

/** Takes blob ids from the user's index where they are certain to be those of the raw files. */
export class IndexSeed implements Disposable {
  private thread: SecondThread | undefined;
  private readonly converted = new Map<string, IgnoreRules | undefined>();
  /**
   * The user has a filter, so no id in the index can be trusted: the attribute that applied the filter may be gone.
   * LFS does not count, since the sizes give away the files that it converted.
   */
  private readonly hasOwnFilter: boolean;

  constructor(
    private readonly repository: Repository,
    private readonly index: IndexFile,
  ) {
    this.hasOwnFilter = repository.config.keys("filter.").some((key) => !key.startsWith("filter.lfs."));
  }

  /** Has a second thread look up the blobs' sizes while the worktree is being walked. */
  lookAhead(): this {
    const { entries } = this.index;
    const { directory, hashName } = this.repository.objects;
    if (!this.hasOwnFilter && SecondThread.isWorthStarting("sizes", entries.length))
      this.thread = new SecondThread({ kind: "sizes", directory, hashName, ids: this.index.ids() }, entries.length);
    return this;
  }

  [Symbol.dispose](): void {
    this.thread?.[Symbol.dispose]();
  }

  /** Whether git may hold this file: it is tracked, at this size. */
  mayBeHeld(path: string, { size }: Stamp): boolean {
    const entry = this.index.find(toByteString(path));
    // Git zeroes the size of an entry that it does not trust yet.
    return entry !== undefined && [size >>> 0, 0].includes(this.index.statOf(entry).size);
  }

  idOf(path: string, stamp: Stamp): string | undefined {
    const entry = this.index.find(toByteString(path));
    if (!entry?.isStaged || Math.max(stamp.mtimeMs, stamp.ctimeMs) >= this.index.writtenAt) return undefined;
    const { mtimeMs, ctimeMs, ino, size } = this.index.statOf(entry);
    if (this.hasOwnFilter || size !== stamp.size >>> 0) return undefined;
    if (!sameTime(mtimeMs, stamp.mtimeMs) || !sameTime(ctimeMs, stamp.ctimeMs) || ino !== stamp.ino >>> 0)
      return undefined;
    if (this.convertedIn(parentPath(path))?.matches(path, false)) return undefined;
    // Line-end conversion always changes the size, whichever setting caused it and whether or not that still
    // stands. The lookup also proves that a partial clone has the blob. A loose blob is not used,
    // since learning its size costs as much as reading the file.
    const id = this.index.idOf(entry);
    const packedSize = this.thread?.take(entry.position) ?? this.repository.objects.packedSize(id);
    return packedSize === stamp.size ? id : undefined;
  }

  private convertedIn(folder: string): IgnoreRules | undefined {
    if (this.converted.has(folder)) return this.converted.get(folder);
    const { root, config, location, env } = this.repository;
    const files = [onDisk(root, childPath(folder, ".gitattributes"))];
    if (!folder) {
      const usersFile = config.file("core.attributesfile", "attributes");
      files.push(
        ...systemFiles("gitattributes", env),
        ...(usersFile ? [usersFile] : []),
        `${location.commonDir}/info/attributes`,
      );
    }
    let rules = folder ? this.convertedIn(parentPath(folder)) : undefined;
    for (const file of files) {
      const patterns = convertingPatterns(readAttributes(file));
      if (patterns) rules = new IgnoreRules(patterns, folder, true, rules);
    }
    this.converted.set(folder, rules);
    return rules;
  }
}

function readAttributes(file: string | Buffer): Buffer | undefined {
  try {
    return readIfPresent(file);
  } catch {
    // What cannot be read might convert anything.
    return Buffer.from("* filter");
  }
}
