import { setImmediate as pause } from "node:timers/promises";
import * as z from "zod/mini";
import { errno } from "../../../../git/base/errors";
import { baseName, isWithin } from "../../../../git/base/paths";
import { findGit, runGit } from "../../../../git/base/system-git";
import { ownPath } from "../../../../git/platform/paths";
import type { Repository } from "../../../../git/repository/repository";
import { messageOf } from "../../../base/errors";
import { clip } from "../../../base/text";
import type { DrivenTurn } from "../../shared/driver";
import { timerMs } from "../stream";
import { pathInWorktree, readText } from "./files";
import { defineTool, ToolError } from "./tool";

const MAX_HITS = 200;
const HIT_LENGTH = 300;

function projectFiles(repository: Repository): string[] {
  const { root, env } = repository;
  if (!findGit(env)) return [...new Bun.Glob("**").scanSync(root)].map(ownPath).sort();
  const listed = runGit(repository, [`--work-tree=${root}`, "ls-files", "-zco", "--exclude-standard"]);
  return [...new Set(listed.split("\0"))].filter(Boolean).sort();
}

function matchesIn(repository: Repository, path: string, pattern: RegExp): string[] {
  try {
    return readText(repository, pathInWorktree(repository, path))
      .split("\n")
      .flatMap((line, at) => (pattern.test(line) ? [`${path}:${at + 1}:${clip(line, HIT_LENGTH)}`] : []));
  } catch (error) {
    if (error instanceof ToolError || errno(error)) return [];
    throw error;
  }
}

async function grep({ workspace, signal }: DrivenTurn, paths: readonly string[], pattern: RegExp): Promise<string[]> {
  const deadline = Date.now() + timerMs(workspace.config.engine.commandTimeout);
  const hits: string[] = [];
  for (const path of paths) {
    hits.push(...matchesIn(workspace.repository, path, pattern).slice(0, MAX_HITS + 1));
    if (hits.length > MAX_HITS) break;
    await pause();
    signal.throwIfAborted();
    if (Date.now() > deadline) throw new ToolError("The search took too long. Narrow it.");
  }
  return hits;
}

function compile(pattern: string, ignoreCase: boolean): RegExp {
  try {
    return new RegExp(pattern, ignoreCase ? "i" : "");
  } catch (error) {
    throw new ToolError(messageOf(error));
  }
}

export const searchTool = defineTool({
  name: "search",
  description:
    "Find lines that match a JavaScript regular expression in the files that git does not ignore. " +
    "`path` narrows it to a file or folder, and `glob` to names such as *.ts. Without `pattern`, list the files.",
  input: z.object({
    pattern: z.nullish(z.string()),
    path: z.nullish(z.string()),
    glob: z.nullish(z.string()),
    ignoreCase: z.nullish(z.boolean()),
  }),
  plan: ({ pattern, path, glob, ignoreCase }, turn) => ({
    async run() {
      const { repository } = turn.workspace;
      const folder = pathInWorktree(repository, path ?? ".");
      const names = new Bun.Glob(glob || "**");
      const paths = projectFiles(repository).filter(
        (file) => (!folder || isWithin(file, folder)) && (names.match(file) || names.match(baseName(file))),
      );
      const hits = pattern ? await grep(turn, paths, compile(pattern, ignoreCase === true)) : paths;
      const more = hits.length > MAX_HITS ? ["[There are more. Narrow the search.]"] : [];
      return [...hits.slice(0, MAX_HITS), ...more].join("\n") || "Nothing matches.";
    },
  }),
});
