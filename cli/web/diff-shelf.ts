/**
 * A view lists its files and leaves their lines here. The page then asks for the rows that scroll into sight, so a long
 * diff opens as fast as a short one. Every line of a file that the page shows comes through `put`.
 */
import { UserError } from "../../core/base/errors";
import { asGitPatches } from "../../core/changes/patch-text";
import { showableIn } from "../../core/query/showable";
import type { Workspace } from "../../core/store/workspace";
import { linesIn } from "../../git/diff/hunks";
import type { FilePatch } from "../../git/diff/patch";
import { isGenerated } from "../render/generated";
import { highlighted, type Row, rowsOf, type ShownLine } from "./diff-rows";

const PAGE_ROWS = 100;
const KEPT_DIFFS = 100;

interface FileFacts extends Pick<FilePatch, "path" | "additions" | "deletions"> {
  renamedFrom?: string;
  /** Such as `added` or `binary`. */
  notes: string[];
}

export interface DiffSource extends FileFacts {
  /** A unified diff from its first `@@` on. Absent if there is nothing to show. */
  lines?(): Iterable<string>;
}

export interface DiffFile extends FileFacts {
  content: "rows" | "generated" | "none" | "protected";
}

export interface Diff {
  /** What `rows` takes, with a file's position. */
  key: string;
  files: DiffFile[];
}

export interface RowPage {
  rows: Row<ShownLine>[];
  more: boolean;
}

function notesOn({ status, renamedFrom, binary, oldMode, newMode }: FilePatch): string[] {
  return [
    status !== "modified" && renamedFrom === undefined && status,
    binary && "binary",
    oldMode && newMode && oldMode !== newMode && `mode ${oldMode.slice(-3)} to ${newMode.slice(-3)}`,
  ].flatMap((note) => note || []);
}

export function sourcesOf(patches: readonly FilePatch[]): DiffSource[] {
  return asGitPatches(patches).map((patch) => {
    const { path, renamedFrom, additions, deletions } = patch;
    const lines = additions + deletions > 0 ? () => linesIn(patch.hunks()) : undefined;
    return { path, renamedFrom, additions, deletions, notes: notesOn(patch), lines };
  });
}

export function linesAsSource(path: string, lines: readonly string[], notes: string[] = []): DiffSource {
  const counted = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  return {
    path,
    additions: counted("+"),
    deletions: counted("-"),
    notes,
    lines: lines.length > 0 ? () => lines : undefined,
  };
}

export class DiffShelf {
  /** The most recently used comes last. */
  private readonly diffs = new Map<string, DiffSource[]>();
  /** The file that was asked for last, as far as it has been read. */
  private reading: { source: DiffSource; rows: Row[]; rest: Iterator<Row> } | undefined;

  /** `identity` has to differ whenever the lines do. */
  put(workspace: Workspace, identity: unknown, sources: readonly DiffSource[]): Diff {
    const isShowable = showableIn(workspace);
    const isProtected = sources.map(({ path, renamedFrom = path }) => !isShowable(path) || !isShowable(renamedFrom));
    const key = Bun.SHA256.hash(JSON.stringify([workspace.repository.root, identity, isProtected]), "hex").slice(0, 24);
    this.keep(
      key,
      sources.map((source, at) => (isProtected[at] ? { ...source, lines: undefined } : source)),
    );
    const files = sources.map(({ lines, ...facts }, at): DiffFile => {
      if (isProtected[at]) return { ...facts, content: "protected" };
      if (!lines) return { ...facts, content: "none" };
      return { ...facts, content: isGenerated(facts.path) ? "generated" : "rows" };
    });
    return { key, files };
  }

  rows(key: string, file: number, page: number): RowPage {
    const sources = this.diffs.get(key);
    const source = sources?.[file];
    if (!sources || !source?.lines)
      throw new UserError("not_found", "These lines are no longer held.", "Reload the page.");
    this.keep(key, sources);
    if (this.reading?.source !== source) this.reading = { source, rows: [], rest: rowsOf(source.lines()) };
    const { rows, rest } = this.reading;
    const end = (page + 1) * PAGE_ROWS;
    while (rows.length <= end) {
      const next = rest.next();
      if (next.done) break;
      rows.push(next.value);
    }
    return { rows: highlighted(source.path, rows.slice(end - PAGE_ROWS, end)), more: rows.length > end };
  }

  private keep(key: string, sources: DiffSource[]): void {
    this.diffs.delete(key);
    this.diffs.set(key, sources);
    const [oldest = ""] = this.diffs.keys();
    if (this.diffs.size > KEPT_DIFFS) this.diffs.delete(oldest);
  }
}
