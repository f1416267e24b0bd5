import { type Totals, totalsOf } from "../../core/changes/diff";
import { asGitPatches, headerLines } from "../../core/changes/patch-text";
import { quotePath } from "../../git/base/quote-path";
import { linesIn } from "../../git/diff/hunks";
import type { FilePatch } from "../../git/diff/patch";
import { count, table } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";
import { HighlightBudget, type HighlightedLine, highlightDiff } from "./highlight/diff";
import type { Syntax } from "./highlight/syntax";

export function showLineCounts({ additions, deletions }: Omit<Totals, "files">, { green, red }: Colors): string {
  return `${green(`+${additions}`)} ${red(`-${deletions}`)}`;
}

function showAmount(patch: FilePatch, colors: Colors): string {
  const { binary, additions, deletions, oldMode, newMode, halves } = patch;
  if (binary) return "binary";
  const isModeOnly = oldMode && newMode && oldMode !== newMode && additions + deletions === 0 && !halves;
  return isModeOnly ? `mode ${oldMode.slice(-3)} → ${newMode.slice(-3)}` : showLineCounts(patch, colors);
}

/** How much of one file changed. */
export function showExtent(patch: FilePatch, colors: Colors): string {
  const { renamedFrom, renamedTo } = patch;
  if (renamedTo !== undefined) return colors.dim("renamed");
  const amount = showAmount(patch, colors);
  return renamedFrom === undefined ? amount : `${amount} ${colors.dim(`from ${quotePath(renamedFrom)}`)}`;
}

export function showStat(patches: readonly FilePatch[], colors: Colors): string[] {
  const rows = patches.map((patch) => [` ${patch.status.padEnd(8)}`, quotePath(patch.path), showExtent(patch, colors)]);
  const totals = totalsOf(patches);
  return [...table(rows), ` ${count(totals.files, "file")} changed, ${showLineCounts(totals, colors)}`];
}

const SYNTAX_COLORS: Record<Syntax, keyof Colors> = {
  keyword: "magenta",
  string: "yellow",
  constant: "cyan",
  name: "blue",
  comment: "dim",
};

/** A line's own carriage return is harmless, and a patch without it would not apply. */
function inertLine(line: string): string {
  return line.endsWith("\r") ? `${inert(line.slice(0, -1))}\r` : inert(line);
}

/**
 * Only the terminal's own colours are used, and no background, so that it reads in any theme. A removed line is all
 * red. An added one is green wherever its syntax has no colour.
 */
function showLine({ line, pieces }: HighlightedLine, colors: Colors): string {
  const sign = line.charAt(0);
  const base = { "@": colors.cyan, "+": colors.green, "-": colors.red }[sign] ?? String;
  if (!pieces) return base(inertLine(line));
  const shown = pieces.map(({ text, syntax, isChanged }) => {
    if (isChanged) return colors.inverse(base(inert(text)));
    if (!syntax || sign === "-") return base(inert(text));
    return colors[SYNTAX_COLORS[syntax]](syntax === "comment" ? base(inert(text)) : inert(text));
  });
  return base(sign) + shown.join("") + (line.endsWith("\r") ? "\r" : "");
}

/** Colours the lines of one file's unified diff as they are read. */
export function* showDiffLines(
  path: string,
  lines: Iterable<string>,
  colors: Colors,
  budget = new HighlightBudget(),
): Generator<string> {
  for (const line of highlightDiff(path, lines, budget)) yield showLine(line, colors);
}

/** Colours one hunk, given as the lines of a unified diff, with or without its `@@` line. */
export function showHunk(path: string, lines: readonly string[], colors: Colors): string[] {
  return [...showDiffLines(path, lines, colors)];
}

export function* showPatches(patches: readonly FilePatch[], colors: Colors): Generator<string> {
  const budget = new HighlightBudget();
  for (const patch of asGitPatches(patches)) {
    for (const line of headerLines(patch)) yield colors.bold(inert(line));
    yield* showDiffLines(patch.path, linesIn(patch.hunks()), colors, budget);
  }
}
