import { readdirSync } from "node:fs";
import * as z from "zod/mini";
import { lstatIfPresent } from "../../../../git/base/disk";
import { clip } from "../../../base/text";
import { pathInWorktree, readText } from "./files";
import { defineTool, ToolError } from "./tool";

const PAGE_BYTES = 30_000;
const LINE_LENGTH = 2000;

function listing(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== ".git");
  return entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : "")).sort();
}

function page(lines: readonly string[], offset: number, limit: number): string {
  if (offset > lines.length) throw new ToolError(`There are only ${lines.length} lines.`);
  const shown: string[] = [];
  let room = PAGE_BYTES;
  for (const line of lines.slice(offset - 1, offset - 1 + limit)) {
    const clipped = clip(line, LINE_LENGTH);
    room -= Buffer.byteLength(clipped) + 1;
    if (room < 0) break;
    shown.push(clipped);
  }
  const next = offset + shown.length;
  if (next <= lines.length) shown.push(`[Lines ${offset} to ${next - 1} of ${lines.length}. Go on at offset ${next}.]`);
  return shown.join("\n");
}

const lineCount = z.nullish(z.int().check(z.positive()));

export const readTool = defineTool({
  name: "read",
  description: "Read a text file of the project, or list a folder. `offset` is the first line, and `limit` how many.",
  input: z.object({ path: z.string(), offset: lineCount, limit: lineCount }),
  plan: ({ path: given, offset, limit }, { workspace: { repository } }) => ({
    run() {
      const path = pathInWorktree(repository, given);
      const full = `${repository.root}/${path}`;
      const isFolder = lstatIfPresent(full)?.isDirectory();
      const lines = isFolder ? listing(full) : readText(repository, path).replace(/\n$/, "").split("\n");
      return (lines.length > 0 && page(lines, offset ?? 1, limit ?? lines.length)) || "(empty)";
    },
  }),
});
