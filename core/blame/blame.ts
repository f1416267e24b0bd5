import { isReservedName } from "../../git/base/paths";
import { isBinary } from "../../git/base/text";
import { linesOf } from "../../git/diff/line-matches";
import { matchReformatted } from "../../git/diff/reformatted";
import type { Repository } from "../../git/repository/repository";
import { WorktreeReader } from "../../git/restore/worktree-reader";
import { UserError } from "../base/errors";
import type { Progress } from "../base/progress";
import { readIndex } from "../index/turn-index";
import { type Author, type Edit, EditLog } from "./edits";
import { traceSources } from "./sources";
import { type FileVersion, Tracer } from "./trace";

export const MAX_BYTES = 32 << 20;

export interface BlameOptions {
  /** Counted from 1. By default, the whole file. */
  range?: { first: number; last: number };
  /** Name only these sessions' turns, inherited ones included. Lines that others wrote get no author. */
  sessions?: readonly string[];
  /** Do not credit a line to a turn that only reformatted it. */
  ignoreSpace?: boolean;
  /** The ids of turns that get no credit. A line that one of them changed goes to the author of the line before. */
  ignoreTurns?: readonly string[];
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

/** A file as it is on disk, and the positions of the lines in `range`. */
export function linesToTrace(
  repository: Repository,
  path: string,
  range: BlameOptions["range"],
): { file: FileVersion; wanted: number[] } {
  const file = readFile(repository, path);
  const { length } = file.lines;
  if (range && range.first > length) {
    const hint = length > 0 ? `Its last line is ${length}.` : "It is empty.";
    throw new UserError("invalid_input", `${path} has no line ${range.first}.`, hint);
  }
  return { file, wanted: [...file.lines.keys()].slice(range && range.first - 1, range?.last) };
}

/** Who wrote each line of a file as it is on disk. `path` is from the worktree's root. */
export function blame(
  repository: Repository,
  path: string,
  { range, sessions, ignoreSpace, ignoreTurns, progress }: BlameOptions = {},
): { lines: BlamedLine[]; unreadable: string[] } {
  const { file, wanted } = linesToTrace(repository, path, range);
  const options = {
    match: ignoreSpace ? matchReformatted : undefined,
    isIgnored: ({ author }: Edit) => ignoreTurns?.includes(author.turnId) === true,
  };
  return readIndex(repository, { progress }, (database) => {
    const edits = new Tracer(traceSources(repository, new EditLog(database)), options).trace(file, wanted);
    const lines = wanted.map((at) => {
      const edit = edits.get(at);
      const session = edit?.sessions.find((id) => sessions?.includes(id) ?? true);
      const text = Buffer.from(file.lines[at] ?? "", "latin1").toString();
      return { line: at + 1, text, author: edit && session ? { ...edit.author, session } : undefined };
    });
    return { lines };
  });
}
