import { lstatIfPresent } from "../../git/base/disk";
import { isReservedName, onDisk } from "../../git/base/paths";
import { isBinary } from "../../git/base/text";
import { readCommit } from "../../git/objects/commit";
import type { Repository } from "../../git/repository/repository";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { SnapshotView } from "../../git/snapshot/view";
import { UserError } from "../base/errors";
import type { Progress } from "../base/progress";
import { readIndex } from "../index/turn-index";
import { currentSessionId, sessionHome } from "../store/local";
import { type Author, EditLog } from "./edits";
import { linesOf } from "./lines";
import { type FileVersion, Tracer, type TraceSources } from "./trace";

const MAX_BYTES = 32 << 20;

export interface BlameOptions {
  /** Counted from 1. By default, the whole file. */
  range?: { first: number; last: number };
  /** Name only these sessions' turns, inherited ones included. Lines that others wrote get no author. */
  sessions?: readonly string[];
  /** Do not credit a line to a turn that only changed its white space. */
  ignoreSpace?: boolean;
  progress?: Progress;
}

export interface BlamedLine {
  line: number;
  text: string;
  author?: Author;
}

function readFile(repository: Repository, path: string): FileVersion {
  const reader = new WorktreeReader(repository);
  const isInside = path !== "" && !path.split("/").some(isReservedName);
  const stat = isInside ? reader.stat(path) : undefined;
  const refuse = (code: UserError["code"], why: string) =>
    new UserError(
      code,
      `${path || "."} ${why}.`,
      "Name a text file, or list the turns that changed a path with `mendcode search --file PATH`.",
    );
  if (!stat && path !== "") throw refuse("not_found", "is not in the worktree");
  if (stat && stat.size > MAX_BYTES) throw refuse("too_large", `is over ${MAX_BYTES >> 20} MiB`);
  const entry = stat && reader.entry(path);
  if (entry?.type !== "file" && entry?.type !== "link") throw refuse("invalid_input", "is not a readable file");
  const content = reader.content(path, entry);
  if (isBinary(content)) throw refuse("invalid_input", "is binary");
  return { path, blob: entry.id, lines: linesOf(content) };
}

function remembered<T>(find: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, find(key));
    return known.get(key) as T;
  };
}

function traceSources(repository: Repository, edits: EditLog): TraceSources {
  const { objects, root, worktreeKey } = repository;
  const current = currentSessionId(repository);
  const worktreeOf = remembered((session) => sessionHome.read(repository, session)?.worktree);
  const after = remembered((commit) => SnapshotView.of(objects, commit));
  const before = remembered((commit) => after(readCommit(objects, commit).parents[0] ?? commit));
  return {
    objects,
    edits,
    // 2 for the same session, 1 for another session in the same worktree, 0 for any other.
    nearness(session, { next }) {
      if (session === (next?.author.session ?? current)) return 2;
      return worktreeOf(session) === (next ? worktreeOf(next.author.session) : worktreeKey) ? 1 : 0;
    },
    existsBeside: ({ next }, path) =>
      (next ? before(next.turnCommit).entry(path) : lstatIfPresent(onDisk(root, path))) !== undefined,
    existsAfter: ({ turnCommit }, path) => after(turnCommit).entry(path) !== undefined,
  };
}

/** Who wrote each line of a file as it is on disk. `path` is from the worktree's root. */
export function blame(
  repository: Repository,
  path: string,
  { range, sessions, ignoreSpace, progress }: BlameOptions = {},
): { lines: BlamedLine[]; unreadable: string[] } {
  const file = readFile(repository, path);
  const { length } = file.lines;
  if (range && range.first > length) {
    const hint = length > 0 ? `Its last line is ${length}.` : "It is empty.";
    throw new UserError("invalid_input", `${path} has no line ${range.first}.`, hint);
  }
  const wanted = [...file.lines.keys()].slice(range && range.first - 1, range?.last);
  return readIndex(repository, { progress }, (database) => {
    const edits = new Tracer(traceSources(repository, new EditLog(database)), ignoreSpace).trace(file, wanted);
    const lines = wanted.map((at) => {
      const edit = edits.get(at);
      const session = edit?.sessions.find((id) => sessions?.includes(id) ?? true);
      const text = Buffer.from(file.lines[at] ?? "", "latin1").toString();
      return { line: at + 1, text, author: edit && session ? { ...edit.author, session } : undefined };
    });
    return { lines };
  });
}
