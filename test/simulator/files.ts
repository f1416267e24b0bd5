/**
 * The simulated project's files. Each has three slots between lines that never change, and every line is written once:
 *
 *     L7 stands above slot 1       L7 is the file's own mark, which a rename keeps
 *     L7 stands next to slot 1
 *     L8                           slot 1
 *     …
 *
 * So a worktree is a map from cells to marks: `a.txt:0` holds the file's mark, and `a.txt:1` its first slot. A merge of
 * cells has one right answer, and a mark tells who wrote its line.
 */
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export type Files = ReadonlyMap<string, string>;

export interface CellChange {
  cell: string;
  from?: string;
  to?: string;
}

export const SLOTS = [1, 2, 3];
export const IGNORED_FOLDER = "dist";

/** The product did something that the oracle does not allow. */
export class Violation extends Error {
  constructor(
    readonly kind: string,
    details: string,
  ) {
    super(`${kind}: ${details}`);
  }
}

export const pathOf = (cell: string) => cell.slice(0, -2);
export const cellsOf = (path: string) => [0, ...SLOTS].map((slot) => `${path}:${slot}`);
export const pathsOf = (files: Files) => [...new Set([...files.keys()].map(pathOf))].sort();
export const marksOf = (files: Files, path: string) => cellsOf(path).map((cell) => files.get(cell));
export const showFile = (files: Files, path: string) => marksOf(files, path).join(" ").trim() || "absent";
export const sameFile = (a: Files, b: Files, path: string) => showFile(a, path) === showFile(b, path);

export function textOf([file, ...slots]: readonly (string | undefined)[]): string {
  const around = (mark: string | undefined, at: number) =>
    `${file} stands above slot ${at + 1}\n${file} stands next to slot ${at + 1}\n${mark}\n`;
  return `${slots.map(around).join("")}${file} ends here\n`;
}

export function markOfLine(line: string): string {
  return line.split(" ")[0];
}

export function parseFiles(texts: Iterable<[path: string, text: string]>): Files {
  const files = new Map<string, string>();
  for (const [path, text] of texts) {
    const lines = text.split("\n");
    const marks = [markOfLine(lines[0]), ...SLOTS.map((slot) => lines[slot * 3 - 1])];
    if (textOf(marks) !== text) throw new Violation("garbled file", `${path} holds\n${text}`);
    for (const [slot, cell] of cellsOf(path).entries()) files.set(cell, marks[slot]);
  }
  return files;
}

function* textsIn(root: string, folder: string): Generator<[string, string]> {
  for (const entry of readdirSync(`${root}/${folder}`, { withFileTypes: true })) {
    const path = folder + entry.name;
    if (path.startsWith(".git") || path === IGNORED_FOLDER) continue;
    if (entry.isDirectory()) yield* textsIn(root, `${path}/`);
    else yield [path, readFileSync(`${root}/${path}`, "utf8")];
  }
}

/** Leaves out the ignored folder. */
export function readFiles(root: string): Files {
  return parseFiles(textsIn(root, ""));
}

export function writeFile(root: string, path: string, marks: readonly (string | undefined)[]): void {
  mkdirSync(dirname(`${root}/${path}`), { recursive: true });
  writeFileSync(`${root}/${path}`, textOf(marks));
}

export function replaceFiles(root: string, files: Files): void {
  for (const path of pathsOf(readFiles(root))) rmSync(`${root}/${path}`);
  for (const path of pathsOf(files)) writeFile(root, path, marksOf(files, path));
}

export function differences(before: Files, after: Files): CellChange[] {
  const cells = [...new Set([...before.keys(), ...after.keys()])].sort();
  return cells
    .map((cell) => ({ cell, from: before.get(cell), to: after.get(cell) }))
    .filter(({ from, to }) => from !== to);
}

export function showChanges(changes: readonly CellChange[]): string {
  return changes.map(({ cell, from, to }) => `${cell} ${from ?? "-"}→${to ?? "-"}`).join(", ");
}
