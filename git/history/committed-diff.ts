/** What a commit, or a range of commits, changes. */
import { fromByteString } from "../base/paths";
import { runGit, runGitForBytes } from "../base/system-git";
import { readCommit } from "../objects/commit";
import { emptyTreeId, SUBMODULE } from "../objects/tree";
import type { Repository } from "../repository/repository";

export interface CommittedFile {
  path: string;
  /** Its name before. It differs from `path` only for a rename. */
  source: string;
  /** Blob ids. An undefined side is absent. */
  from?: string;
  to?: string;
}

/** From the files of `base`, or from none, to those of `tip`. */
export interface CommitSpan {
  base: string | undefined;
  tip: string;
}

const RAW_ROW = /:(\d+) (\d+) (\w+) (\w+) (?:R\d*\0([^\0]*)|\w+)\0([^\0]*)\0/g;

export function mergeBase(repository: Repository, a: string, b: string): string | undefined {
  return runGit(repository, ["merge-base", a, b], { accept: [1] }).trim() || undefined;
}

/**
 * A commit against its first parent, or a range such as `main..topic` from where its two ends parted. Undefined if git
 * knows no such revision.
 */
export function resolveSpan(repository: Repository, revision: string): CommitSpan | undefined {
  const isRange = /\.\.|\^[!-]\d*$/.test(revision) && !revision.startsWith(":/");
  if (revision.startsWith("-")) return undefined;
  const peeled = isRange || revision.startsWith(":/") ? revision : `${revision}^{commit}`;
  const words = runGit(repository, ["rev-parse", "--revs-only", peeled, "--"], { accept: [128] });
  const [tip] = words.match(/^[0-9a-f]{40,}$/gm) ?? [];
  const [excluded] = words.match(/(?<=^\^)[0-9a-f]{40,}$/gm) ?? [];
  if (!tip) return undefined;
  if (!isRange) return { base: readCommit(repository.objects, tip).parents[0], tip };
  const commit = runGit(repository, ["rev-parse", `${tip}^{commit}`]).trim();
  return { base: excluded && mergeBase(repository, excluded, commit), tip: commit };
}

/** Submodules are left out. */
export function filesChangedIn(repository: Repository, { base, tip }: CommitSpan): CommittedFile[] {
  const before = base ?? emptyTreeId(repository.objects);
  const raw = runGitForBytes(repository, ["diff-tree", "-r", "-M", "--raw", "-z", "--no-abbrev", before, tip]);
  const blob = (mode = "", id = "") => (mode === SUBMODULE || /^0+$/.test(id) ? undefined : id);
  return Array.from(raw.toString("latin1").matchAll(RAW_ROW), ([, oldMode, newMode, from, to, source, path = ""]) => ({
    path: fromByteString(path),
    source: fromByteString(source ?? path),
    from: blob(oldMode, from),
    to: blob(newMode, to),
  })).filter(({ from, to }) => from || to);
}

/** The latest moments at which a commit's content may have been written: when it was committed, and first authored. */
export function timesOf({ objects }: Repository, commit: string): number[] {
  const [header = ""] = objects.read(commit, "commit").toString().split("\n\n", 1);
  const seconds = ["committer", "author"].map((role) => new RegExp(`^${role} .*> (\\d+)`, "m").exec(header)?.[1]);
  return [...new Set(seconds)].map((it) => Number(it ?? 0) * 1000 + 999);
}
