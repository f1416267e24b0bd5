import { accessSync, chmodSync, constants, writeFileSync } from "node:fs";
import * as z from "zod/mini";
import { lstatIfPresent, makeFolders, readIfPresent, removeIfPresent } from "../../../../git/base/disk";
import { giveToFolderOwner } from "../../../../git/base/ownership";
import { platform } from "../../../../git/platform/current";
import { dirname } from "../../../../git/platform/paths";
import type { Workspace } from "../../../store/workspace";
import { pathInWorktree, readText } from "./files";
import { defineTool, type PlannedCall, ToolError } from "./tool";

const SHOWN_LINES = 20;

/**
 * Writes a new file and renames it into place. A crash then leaves no half-written file, and a file outside the
 * worktree that is hard-linked here does not change.
 */
function replace({ repository: { root }, host }: Workspace, path: string, content: string): void {
  const full = `${root}/${path}`;
  const stat = lstatIfPresent(full);
  if (stat) accessSync(full, constants.W_OK);
  const temporary = `${dirname(full)}/.mendcode-${host.uuid()}`;
  makeFolders(dirname(full));
  try {
    writeFileSync(temporary, content, { flag: "wx", mode: stat?.mode });
    if (stat?.uid !== 0) giveToFolderOwner(temporary);
    if (stat) chmodSync(temporary, stat.mode);
    platform.rename(temporary, full);
  } finally {
    removeIfPresent(temporary);
  }
}

function marked(mark: string, text: string): string[] {
  const lines = text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
  const more = lines.length > SHOWN_LINES ? [`${mark} … and ${lines.length - SHOWN_LINES} more lines`] : [];
  return [...lines.slice(0, SHOWN_LINES).map((line) => `${mark} ${line}`), ...more];
}

/** The user may take a while to approve, so the path is checked again when the call runs. */
function planWrite(workspace: Workspace, path: string, summary: string[], content: () => string): PlannedCall {
  return {
    permission: { kind: "write", summary: summary.join("\n") },
    paths: [path],
    run() {
      if (pathInWorktree(workspace.repository, path) !== path) throw new ToolError(`${path} has become a link.`);
      replace(workspace, path, content());
      return `Wrote ${path}.`;
    },
  };
}

export const writeTool = defineTool({
  name: "write",
  description: "Create a file of the project, or replace all that it holds. Missing folders are made.",
  writes: "named",
  input: z.object({ path: z.string(), content: z.string() }),
  plan({ path: given, content }, { workspace }) {
    const path = pathInWorktree(workspace.repository, given);
    const stat = lstatIfPresent(`${workspace.repository.root}/${path}`);
    if (stat && !stat.isFile()) throw new ToolError(`${given} is not a regular file.`);
    return planWrite(
      workspace,
      path,
      [`${stat ? "Overwrite" : "Create"} ${path}`, ...marked("+", content)],
      () => content,
    );
  },
});

export const editTool = defineTool({
  name: "edit",
  description: "Replace the exact text `old` with `new` in a file. It must occur once, unless `all` is true.",
  writes: "named",
  input: z.object({
    path: z.string(),
    old: z.string().check(z.minLength(1)),
    new: z.string(),
    all: z.nullish(z.boolean()),
  }),
  plan(input, { workspace }) {
    const { repository } = workspace;
    const path = pathInWorktree(repository, input.path);
    const edited = () => {
      const text = readText(repository, path);
      if (!readIfPresent(`${repository.root}/${path}`)?.equals(Buffer.from(text)))
        throw new ToolError(`${path} is not UTF-8, and an edit would damage it.`);
      // Models write `\n`, whatever the file has.
      const isCrlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
      const asInFile = (piece: string) => (isCrlf ? piece.replace(/\r?\n/g, "\r\n") : piece);
      const pieces = text.split(asInFile(input.old));
      if (pieces.length === 1) throw new ToolError(`${path} does not hold that text. Read it again.`);
      if (pieces.length > 2 && !input.all)
        throw new ToolError(`That text occurs ${pieces.length - 1} times in ${path}. Give more of it, or set \`all\`.`);
      return pieces.join(asInFile(input.new));
    };
    // Nobody is asked to approve an edit that cannot be made.
    edited();
    const title = `Edit ${path}${input.all ? ", at every match" : ""}`;
    return planWrite(workspace, path, [title, ...marked("-", input.old), ...marked("+", input.new)], edited);
  },
});
