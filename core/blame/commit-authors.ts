/** Finds the turns behind a commit's lines by content alone, so that no rebase or squash loses them. */
import type { Database } from "bun:sqlite";
import { isBinary } from "../../git/base/text";
import { isTelling, linesOf, matchLines, UNMATCHED } from "../../git/diff/line-matches";
import { matchReformatted, matchSameMeaning } from "../../git/diff/reformatted";
import { type CommitSpan, type CommittedFile, filesChangedIn, timesOf } from "../../git/history/committed-diff";
import { readCommit } from "../../git/objects/commit";
import { TreeReader } from "../../git/objects/tree";
import type { Repository } from "../../git/repository/repository";
import { MAX_BYTES } from "./blame";
import { type Author, type Edit, EditLog } from "./edits";
import { traceSources } from "./sources";
import { type FileVersion, Tracer } from "./trace";

/** How many of a file's edits are searched for a line that following the file back did not find. */
const MAX_SEARCHED = 50;

/** What one turn gave to a commit. */
export interface Share {
  author: Author;
  /** How many of the lines that the commit adds it wrote. */
  lines: number;
  /** How many lines it deleted, of those that the commit deletes and does not replace. */
  removed: number;
  files: Set<string>;
}

export interface Authorship {
  /** Newest first. */
  shares: Share[];
  /** Added lines that no turn wrote. */
  unattributed: number;
  /** Newest first. Turns that only reformatted a file. */
  formatters: Share[];
  /** Every path that the commits change. */
  paths: string[];
}

function unmatched(matches: Int32Array): number[] {
  return [...matches.keys().filter((at) => matches[at] === UNMATCHED)];
}

/** The old lines in whose place nothing was put. */
function deletedOutright(older: readonly string[], matches: Int32Array): string[] {
  return [...matches, older.length].flatMap((below, at) => {
    const above = matches[at - 1];
    if (below === UNMATCHED || above === UNMATCHED) return [];
    return older.slice(above === undefined ? 0 : above + 1, below);
  });
}

class AuthorFinder {
  readonly shares = new Map<string, Share>();
  readonly formatters = new Map<string, Share>();
  unattributed = 0;
  private readonly live: Tracer;
  /** These two know the undone turns as well. */
  private readonly any: Tracer;
  private readonly edits: EditLog;
  private readonly times: number[];

  constructor(
    private readonly repository: Repository,
    database: Database,
    tip: string,
  ) {
    const trees = new TreeReader(repository.objects);
    const { tree } = readCommit(repository.objects, tip);
    const exists = (path: string) => trees.find(tree, path) !== undefined;
    const live = new EditLog(database);
    this.edits = live.withUndone();
    this.live = new Tracer(traceSources(repository, live, exists), { match: matchSameMeaning });
    this.any = new Tracer(traceSources(repository, this.edits, exists), { match: matchSameMeaning });
    this.times = timesOf(repository, tip);
  }

  add(file: CommittedFile): void {
    const { path, source, from, to } = file;
    const [before, after] = [from, to].map((id) => (id ? this.repository.objects.read(id, "blob") : Buffer.alloc(0)));
    if (!before || !after || [before, after].some((content) => content.length > MAX_BYTES || isBinary(content))) {
      this.creditWhole(path, ({ after }) => after === (to ?? null));
      return;
    }
    const [older, newer] = [linesOf(before), linesOf(after)];
    if (source !== path) this.creditWhole(path, (edit) => edit.source !== path);
    else if (!from && newer.length === 0) this.creditWhole(path, ({ after }) => after === to);
    const matches = matchLines(newer, older);
    if (to) this.creditAdded({ path, blob: to, lines: newer }, unmatched(matches), from);
    this.creditRemoved(file, deletedOutright(older, matches));
    // It made just this change, and wrote none of the lines.
    const whole = this.earlierEdits(path).find((edit) => from !== to && edit.before === from && edit.after === to);
    if (whole && !this.shares.get(whole.author.turnId)?.files.has(path)) this.shareOf(whole, path, this.formatters);
  }

  private shareOf({ author }: Edit, path: string, shares = this.shares): Share {
    const share = shares.getOrInsert(author.turnId, { author, lines: 0, removed: 0, files: new Set() });
    share.files.add(path);
    return share;
  }

  /** The edits of a path that came before the commit, newest first. */
  private earlierEdits(path: string): Edit[] {
    const committedAt = Math.max(...this.times);
    const earlier = this.edits.of(path).all.filter(({ author }) => author.at <= committedAt);
    return earlier.slice(-MAX_SEARCHED).reverse();
  }

  /** For a change that has no lines, such as a rename or a new picture. */
  private creditWhole(path: string, isIt: (edit: Edit) => boolean): void {
    const edit = this.earlierEdits(path).find(isIt);
    if (edit) this.shareOf(edit, path);
  }

  private creditAdded(version: FileVersion, added: readonly number[], parent: string | undefined): void {
    const authors = new Map<number, Edit>();
    const open = () => added.filter((at) => !authors.has(at) && isTelling(version.lines[at]));
    for (const [round, time] of this.times.entries()) {
      const wanted = round === 0 ? added : open();
      if (wanted.length > 0) for (const [at, edit] of this.live.trace(version, wanted, time)) authors.set(at, edit);
    }
    if (open().length > 0) this.search(version, open(), authors, parent);

    // A blank line or a bracket is like many others, so it goes with the lines around it.
    const isAdded = new Set(added);
    const telling = added.filter((at) => isTelling(version.lines[at]));
    const named = new Set(telling.map((at) => authors.get(at)));
    let above: Edit | undefined;
    for (const at of added) {
      const own = authors.get(at);
      const isSure = isTelling(version.lines[at]) || telling.length === 0 || (own !== undefined && named.has(own));
      above = isSure ? own : isAdded.has(at - 1) ? above : undefined;
      if (above) this.shareOf(above, version.path).lines++;
      else this.unattributed++;
    }
  }

  /** Finds the lines that a session has since rewritten or undone, in the versions that earlier edits left. */
  private search(
    version: FileVersion,
    lines: readonly number[],
    authors: Map<number, Edit>,
    parent: string | undefined,
  ): void {
    const { path } = version;
    let open = lines;
    let beforeCommit: string | null | undefined = parent;
    for (const edit of this.earlierEdits(path)) {
      if (open.length === 0) return;
      // What led straight to the file as it was before the commit is older work.
      if (edit.after === beforeCommit) {
        beforeCommit = edit.before;
        continue;
      }
      const result = this.any.lines(edit.after);
      const held = new Set(result);
      if (!edit.after || !open.some((at) => held.has(version.lines[at] ?? ""))) continue;
      const matches = matchLines(version.lines, result);
      const found = open.filter((at) => matches[at] !== UNMATCHED);
      const places = found.map((at) => matches[at] ?? UNMATCHED);
      const writers = this.any.trace({ path, blob: edit.after, lines: result }, places, edit.endedAt);
      for (const at of found) {
        const writer = writers.get(matches[at] ?? UNMATCHED);
        if (writer) authors.set(at, writer);
      }
      open = open.filter((at) => matches[at] === UNMATCHED);
    }
  }

  private creditRemoved({ path, source }: CommittedFile, gone: readonly string[]): void {
    const open = new Set(gone.filter(isTelling));
    for (const edit of open.size > 0 ? [...new Set([path, source])].flatMap((it) => this.earlierEdits(it)) : []) {
      const [before, after] = [this.any.lines(edit.before), this.any.lines(edit.after)];
      if (!before.some((line) => open.has(line))) continue;
      const removed = unmatched(matchReformatted(before, after)).filter((at) => open.has(before[at] ?? ""));
      if (removed.length > 0) this.shareOf(edit, path).removed += removed.length;
      for (const at of removed) open.delete(before[at] ?? "");
      if (open.size === 0) return;
    }
  }
}

export function authorsOf(repository: Repository, database: Database, span: CommitSpan): Authorship {
  const finder = new AuthorFinder(repository, database, span.tip);
  const files = filesChangedIn(repository, span);
  for (const file of files) finder.add(file);
  const newestFirst = (shares: Map<string, Share>) =>
    [...shares.values()].sort((a, b) => b.author.at - a.author.at || b.author.turn - a.author.turn);
  return {
    shares: newestFirst(finder.shares),
    formatters: newestFirst(finder.formatters),
    unattributed: finder.unattributed,
    paths: files.map(({ path }) => path),
  };
}
