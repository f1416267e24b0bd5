import { closeSync, openSync } from "node:fs";
import { lstatIfPresent, readIfPresent, removeIfPresent } from "../base/disk";
import { compareText } from "../base/paths";
import { takeLock } from "./ref-lock";
import { StagedFiles } from "./staged-files";

/** Is there while we hold `packed-refs.lock`. It tells a lock that our crash left from git's, which we never break. */
const MARK = "mendcode-packing-refs";
const HEADER = "# pack-refs with: peeled fully-peeled sorted \n";
/** A hook looks up a few refs, for which searching the text is cheaper than building a table. */
const SEARCHES_BEFORE_TABLE = 16;
/** A ref's line, and for a tag the line after it, which has the commit. */
const ENTRY = /^(\w+) ([^\n]+)\n(?:\^\w+\n)?/gm;

/** Git's `packed-refs` file. */
export class PackedRefs {
  private cached: { stamp: string; text: string; searches: number; table?: Map<string, string> } | undefined;
  private readonly path: string;

  constructor(private readonly commonDir: string) {
    this.path = `${commonDir}/packed-refs`;
  }

  read(name: string): string | undefined {
    const current = this.current();
    if (++current.searches > SEARCHES_BEFORE_TABLE) return this.all().get(name);
    const end = current.text.indexOf(` ${name}\n`);
    return end < 0 ? undefined : current.text.slice(current.text.lastIndexOf("\n", end) + 1, end);
  }

  all(): ReadonlyMap<string, string> {
    const current = this.current();
    current.table ??= new Map(current.text.matchAll(ENTRY).map(([, id = "", name = ""]) => [name, id]));
    return current.table;
  }

  hasPrefix(prefix: string): boolean {
    return this.current().text.includes(` ${prefix}`);
  }

  /** Sets refs to commits, or with undefined removes them. `changes` is called under git's lock on the file. */
  rewrite(changes: () => ReadonlyMap<string, string | undefined>): void {
    const mark = `${this.commonDir}/${MARK}`;
    const wasCutShort = lstatIfPresent(mark) !== undefined;
    if (!wasCutShort) closeSync(openSync(mark, "w"));
    try {
      using staged = new StagedFiles();
      const lock = `${this.path}.lock`;
      staged.addOpened(takeLock(lock, wasCutShort), lock, this.path, () => this.withChanges(changes()));
      staged.commit();
    } finally {
      removeIfPresent(mark);
    }
  }

  /** Takes back what a crash in `rewrite` left, since git could delete no ref until then. */
  finishCutShort(): void {
    if (lstatIfPresent(`${this.commonDir}/${MARK}`)) this.rewrite(() => new Map());
  }

  /** Read as latin1, so that the user's names keep their bytes and sort as git sorts them. Ours are ASCII. */
  private withChanges(changes: ReadonlyMap<string, string | undefined>): Buffer {
    const text = readIfPresent(this.path)?.toString("latin1") || HEADER;
    const entries = new Map(text.matchAll(ENTRY).map(([entry, , name = ""]) => [name, entry]));
    for (const [name, id] of changes) {
      if (id) entries.set(name, `${id} ${name}\n`);
      else entries.delete(name);
    }
    const sorted = [...entries].sort(([a], [b]) => compareText(a, b)).map(([, entry]) => entry);
    return Buffer.from((/^#.*\n/.exec(text)?.[0] ?? "") + sorted.join(""), "latin1");
  }

  private current() {
    const stat = lstatIfPresent(this.path);
    const stamp = `${stat?.ino} ${stat?.size} ${stat?.ctimeMs}`;
    if (this.cached?.stamp !== stamp)
      this.cached = { stamp, text: readIfPresent(this.path)?.toString() ?? "", searches: 0 };
    return this.cached;
  }
}
