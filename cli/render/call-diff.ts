/** The diff under a tool call in `show`. */
import { asGitPatches } from "../../core/changes/patch-text";
import { quotePath } from "../../git/base/quote-path";
import { hunkText, linesIn } from "../../git/diff/hunks";
import type { FilePatch } from "../../git/diff/patch";
import { count } from "../terminal/text";
import type { Colors } from "../terminal/ui";
import { wrapCode, wrapWords } from "../terminal/wrap-words";
import { fieldsOf, gist, patchIn } from "./agent-text";
import { isGenerated } from "./generated";
import { HighlightBudget } from "./highlight/diff";
import { showDiffLines, showExtent } from "./patch";

const SHOWN_FILES = 10;
const SHOWN_LINES = 40;
const SHOWN_LINE_LENGTH = 300;

export interface DiffStyle {
  colors: Colors;
  width?: number;
  /** Leave nothing out. */
  full: boolean;
  /** Only name the files, since the whole patch follows. */
  namesOnly?: boolean;
}

export function clipLine(line: string): string {
  return line.length > SHOWN_LINE_LENGTH ? `${line.slice(0, SHOWN_LINE_LENGTH).toWellFormed()}…` : line;
}

export function leftOut(amount: number, noun: string): string {
  return `… ${count(amount, `more ${noun}`)} (--full shows all)`;
}

function* diffLines(
  path: string,
  all: Iterable<string>,
  style: DiffStyle,
  budget?: HighlightBudget,
): Generator<string> {
  const { colors, width, full } = style;
  const shown: string[] = [];
  let rest = 0;
  for (const line of all) {
    if (full) shown.push(line);
    else if (shown.length < SHOWN_LINES) shown.push(clipLine(line));
    else rest++;
  }
  const withoutReturns = shown.map((line) => line.replace(/\r$/, ""));
  for (const line of showDiffLines(path, withoutReturns, colors, budget)) yield* wrapCode("  ", line, width);
  if (rest > 0) yield colors.dim(`  ${leftOut(rest, "line")}`);
}

/** What the snapshots around a call show that it changed. */
export function* showCallPatches(patches: readonly FilePatch[], style: DiffStyle): Generator<string> {
  const { colors, width, full, namesOnly } = style;
  const files = asGitPatches(patches);
  const shown = full ? files : files.slice(0, SHOWN_FILES);
  const budget = new HighlightBudget();
  for (const patch of shown) {
    const [start = ""] = namesOnly || full ? [] : patch.hunks();
    const isFolded = !full && isGenerated(patch.path, start);
    const status = patch.renamedFrom === undefined ? patch.status : "renamed";
    const cells = [`${status} ${colors.bold(quotePath(patch.path))}`, showExtent(patch, colors)];
    yield* wrapWords(`  ${cells.join("  ")}${isFolded ? colors.dim(" (generated)") : ""}`, width, 4);
    if (namesOnly || (!full && (isFolded || patch.status === "deleted"))) continue;
    yield* diffLines(patch.path, linesIn(patch.hunks()), style, budget);
  }
  if (files.length > shown.length) yield colors.dim(`  ${leftOut(files.length - shown.length, "file")}`);
}

/** The agents' tools spell a replacement as `old_string`, `oldText` or the like, and a whole file as `content`. */
function replacementLines(edit: unknown): string[] {
  const fields = fieldsOf(edit);
  const older = fields.old_string ?? fields.oldString ?? fields.oldText ?? fields.old_text ?? "";
  const newer = fields.new_string ?? fields.newString ?? fields.newText ?? fields.new_text ?? fields.content;
  if (typeof older !== "string" || typeof newer !== "string") return [];
  const asFile = (text: string) => Buffer.from(text === "" || text.endsWith("\n") ? text : `${text}\n`);
  // Where in the file it lies is not known, so a hunk has no line numbers.
  const lines = linesIn(hunkText(asFile(older), asFile(newer)));
  return Array.from(lines, (line) => (line.startsWith("@") ? "@@" : line));
}

/** One of the `changes` by which Codex reports a patch. */
function changeAsPatch({ type, content, unified_diff: diff }: Record<string, unknown>): string {
  if (typeof diff === "string") return diff;
  return type === "add" ? replacementLines({ content }).join("\n") : "";
}

/** The edit that a call asked for. It stands in for the real one where there is no snapshot, as in an import. */
export function showRequestedEdit(input: unknown, style: DiffStyle): string[] {
  const fields = fieldsOf(input);
  const changes = Object.values(fieldsOf(fields.changes)).map(fieldsOf);
  const patch = patchIn(input) ?? (changes.length > 0 ? changes.map(changeAsPatch).join("\n") : undefined);
  if (patch === undefined && (fields.file_path ?? fields.filePath ?? fields.path) === undefined) return [];
  const lines = patch
    ? patch.split("\n").filter((line) => /^[-+ @]/.test(line))
    : (Array.isArray(fields.edits) ? fields.edits : [fields]).flatMap(replacementLines);
  return [...diffLines(gist(input), lines[0] === "@@" ? lines.slice(1) : lines, style)];
}
