/**
 * Commits given content through the user's own `git commit`, so that their identity, signing and hooks apply. It works
 * on a copy of the index, as `git commit PATH` does, so that what is staged stays staged.
 */

import { copyFileSync, mkdtempSync, writeFileSync } from "node:fs";
import { lstatIfPresent } from "../base/disk";
import { GitError } from "../base/errors";
import { encodeName } from "../base/paths";
import { quotePath } from "../base/quote-path";
import { findGit, runGit } from "../base/system-git";
import { filesChangedIn } from "../history/committed-diff";
import { readCommit } from "../objects/commit";
import type { TreeEntry } from "../objects/tree";
import { platform } from "../platform/current";
import type { Repository } from "../repository/repository";

export interface CommitRequest {
  message: string;
  /** An undefined entry removes the path. */
  files: ReadonlyMap<string, TreeEntry | undefined>;
}

export interface CommitSettings {
  /** Open each message in git's editor. */
  edits?: boolean;
  signOff?: boolean;
  /** Skip the hooks that may refuse. */
  noVerify?: boolean;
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

/** Returns its exit status. What git and its hooks print goes to stderr, unless an editor needs the terminal. */
async function gitCommit(
  repository: Repository,
  folder: string,
  { edits, signOff, noVerify }: CommitSettings,
): Promise<number> {
  const { root, env } = repository;
  const flags = [edits && "--edit", signOff && "--signoff", noVerify && "--no-verify"];
  const args = ["commit", "--quiet", `--file=${folder}/message`, ...flags.filter((flag) => typeof flag === "string")];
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
    return await child.exited;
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

const INTERRUPTED = 130;
const UNCHANGED = "HEAD and the index are as they were.";

function refusal(status: number, { edits }: CommitSettings, isOfSeveral: boolean): GitError {
  if (status === INTERRUPTED)
    return new GitError("git_failed", `Interrupted. ${UNCHANGED}`, "Run it again when you are ready.");
  const advice = [
    "Fix what it reports, then run this again.",
    isOfSeveral &&
      "A hook may take the later turns' changes for unstaged ones, so one commit may pass where --each does not.",
    edits && "Your message is in git's COMMIT_EDITMSG.",
  ];
  return new GitError(
    "git_failed",
    `Nothing was committed: git or a hook refused. ${UNCHANGED}`,
    advice.filter(Boolean).join(" "),
  );
}

/** The paths in which a commit is not the `tree` that it was to have. */
function alteredIn(repository: Repository, tree: string, commit: string): string[] {
  if (readCommit(repository.objects, commit).tree === tree) return [];
  return filesChangedIn(repository, { base: tree, tip: commit }).map(({ path }) => path);
}

/**
 * All the commits or none, on top of `head`. The user's index is not touched. `altered` are the paths that a hook has
 * changed in them.
 */
export async function makeCommits(
  repository: Repository,
  head: string | undefined,
  requests: readonly CommitRequest[],
  settings: CommitSettings,
): Promise<{ ids: string[]; altered: string[] }> {
  const { gitDir } = repository.location;
  const folder = mkdtempSync(`${gitDir}/mendcode-commit-`);
  const index = `${folder}/index`;
  const env = { GIT_INDEX_FILE: index };
  const ids: string[] = [];
  const altered = new Set<string>();
  try {
    // With the stat data of the real index, git need not read every file.
    if (lstatIfPresent(`${gitDir}/index`)) copyFileSync(`${gitDir}/index`, index);
    for (const { message, files } of requests) {
      const parent = ids.at(-1) ?? head;
      if (headOf(repository) !== parent) throw headMoved();
      const overtaken = files.keys().find((path) => altered.has(path));
      if (overtaken !== undefined) {
        throw new GitError(
          "git_failed",
          `Nothing was committed: a hook put the whole of ${quotePath(overtaken)} into one commit, with later turns' changes. ${UNCHANGED}`,
          "Make one commit, without --each, or add --no-verify.",
        );
      }
      runGit(repository, ["read-tree", ...(parent ? ["--reset", parent] : ["--empty"])], { env });
      stage(repository, files, index);
      const tree = runGit(repository, ["write-tree"], { env }).trim();
      writeFileSync(`${folder}/message`, message);
      const status = await gitCommit(repository, folder, settings);
      // HEAD tells more than the status does: git may be interrupted in a hook that runs after the commit.
      const commit = headOf(repository);
      if (commit === parent && status !== 0) throw refusal(status, settings, requests.length > 1);
      if (!commit || readCommit(repository.objects, commit).parents[0] !== parent) throw headMoved();
      ids.push(commit);
      for (const path of alteredIn(repository, tree, commit)) altered.add(path);
    }
    return { ids, altered: [...altered] };
  } catch (error) {
    const last = ids.at(-1);
    if (last && headOf(repository) === last) moveHeadBack(repository, head, last);
    throw error;
  } finally {
    platform.removeTree(folder);
  }
}
