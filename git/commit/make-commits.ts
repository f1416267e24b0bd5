/**
 * Commits given content through the user's own `git commit`, so that their identity, signing and hooks apply. It works
 * on a copy of the index, as `git commit PATH` does, so that what is staged stays staged.
 */
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { lstatIfPresent } from "../base/disk";
import { GitError } from "../base/errors";
import { encodeName } from "../base/paths";
import { findGit, runGit } from "../base/system-git";
import { readCommit } from "../objects/commit";
import type { TreeEntry } from "../objects/tree";
import type { Repository } from "../repository/repository";

export interface CommitRequest {
  message: string;
  /** An undefined entry removes the path. */
  files: ReadonlyMap<string, TreeEntry | undefined>;
}

/** These would lead git to another repository than the one that was found. */
const LOCATION_VARIABLES = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_COMMON_DIR: undefined };

/** Removals come first, since a file may take a folder's place. Without `index`, it is the user's own. */
export function stage(repository: Repository, files: CommitRequest["files"], index?: string): void {
  const absent = { mode: "0", id: "0".repeat(repository.objects.hashBytes * 2) };
  const rows = [...files]
    .sort(([, a], [, b]) => Number(a !== undefined) - Number(b !== undefined))
    .map(([path, { mode, id } = absent]) => encodeName(`${mode} ${id}\t${path}\0`));
  const env = index ? { GIT_INDEX_FILE: index } : undefined;
  runGit(repository, ["update-index", "-z", "--index-info"], { input: Buffer.concat(rows), env });
}

/** What git and its hooks print goes to stderr, unless an editor needs the terminal. */
async function gitCommit(repository: Repository, folder: string, edits: boolean): Promise<boolean> {
  const { root, env } = repository;
  const args = ["commit", "--quiet", `--file=${folder}/message`, ...(edits ? ["--edit"] : [])];
  // Ctrl-C reaches git too, and its failure is then taken back like any other.
  const ignore = () => undefined;
  process.on("SIGINT", ignore);
  try {
    const child = Bun.spawn([findGit(env) ?? "git", ...args], {
      cwd: root,
      env: { ...env, ...LOCATION_VARIABLES, GIT_INDEX_FILE: `${folder}/index` },
      stdin: edits ? "inherit" : "ignore",
      stdout: edits ? "inherit" : 2,
      stderr: "inherit",
    });
    return (await child.exited) === 0;
  } finally {
    process.off("SIGINT", ignore);
  }
}

function headOf(repository: Repository): string | undefined {
  return runGit(repository, ["rev-parse", "--verify", "--quiet", "HEAD"], { accept: [1] }).trim() || undefined;
}

function moveHeadBack(repository: Repository, to: string | undefined, from: string): void {
  const move = to ? ["HEAD", to, from] : ["-d", "HEAD", from];
  runGit(repository, ["update-ref", "-m", "mendcode commit: taken back", ...move]);
}

function headMoved(): GitError {
  return new GitError("busy", "Something else has moved HEAD meanwhile.", "Check `git log` and `git status`.");
}

/** All the commits or none, on top of `head`. Returns their ids. The user's index is not touched. */
export async function makeCommits(
  repository: Repository,
  head: string | undefined,
  requests: readonly CommitRequest[],
  edits: boolean,
): Promise<string[]> {
  const { gitDir } = repository.location;
  const folder = mkdtempSync(`${gitDir}/mendcode-commit-`);
  const index = `${folder}/index`;
  const env = { GIT_INDEX_FILE: index };
  const made: string[] = [];
  try {
    // With the stat data of the real index, git need not read every file.
    if (lstatIfPresent(`${gitDir}/index`)) copyFileSync(`${gitDir}/index`, index);
    for (const { message, files } of requests) {
      const parent = made.at(-1) ?? head;
      if (headOf(repository) !== parent) throw headMoved();
      runGit(repository, ["read-tree", ...(parent ? ["--reset", parent] : ["--empty"])], { env });
      stage(repository, files, index);
      writeFileSync(`${folder}/message`, message);
      const hasSucceeded = await gitCommit(repository, folder, edits);
      // HEAD tells more than the status does: git may be interrupted in a hook that runs after the commit.
      const commit = headOf(repository);
      if (commit && commit !== parent && readCommit(repository.objects, commit).parents[0] === parent) {
        made.push(commit);
        continue;
      }
      if (hasSucceeded || commit !== parent) throw headMoved();
      if (commit && made.length > 0) moveHeadBack(repository, head, commit);
      throw new GitError(
        "git_failed",
        "Nothing was committed: git or one of its hooks refused. HEAD and the index are as they were.",
        "Fix what it reports, then run this again.",
      );
    }
    return made;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
