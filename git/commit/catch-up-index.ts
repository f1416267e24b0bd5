/** Brings the user's index up to commits that were made without it, and keeps what was staged. */
import { fromByteString } from "../base/paths";
import { runGit, runGitForBytes } from "../base/system-git";
import { type CommitSpan, filesChangedIn } from "../history/committed-diff";
import { Versions } from "../merge/versions";
import type { TreeEntry } from "../objects/tree";
import type { Repository } from "../repository/repository";
import { HeadFiles } from "./head-files";
import { stage } from "./make-commits";

/** By path, what the index holds where it differs from `commit`. A path that `add -N` only announced is not listed. */
function stagedAgainst(repository: Repository, commit: string | undefined): Map<string, TreeEntry | undefined> {
  const tree = commit ?? repository.objects.hash("tree", Buffer.alloc(0));
  const args = ["diff-index", "--cached", "--raw", "-z", "--no-abbrev", "--ita-invisible-in-index", tree];
  const rows = runGitForBytes(repository, args).toString("latin1");
  return new Map(
    Array.from(rows.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]*)\0/g), ([, mode = "", id = "", path = ""]) => [
      fromByteString(path),
      /^0+$/.test(id) ? undefined : { mode, id },
    ]),
  );
}

/** `passed` are the blobs that are only earlier states of what has now been committed. */
export function catchUpIndex(repository: Repository, span: CommitSpan, passed: ReadonlySet<string | undefined>): void {
  const versions = new Versions(repository.objects);
  const committed = new HeadFiles(repository, versions, span.tip);
  const before = new HeadFiles(repository, versions, span.base);
  const staged = stagedAgainst(repository, span.base);
  const asFile = (entry: TreeEntry | undefined) => entry && { type: "file" as const, id: entry.id, mode: 0o644 };
  const files = new Map<string, TreeEntry | undefined>();
  for (const path of filesChangedIn(repository, span).flatMap(({ path, source }) => [path, source])) {
    const [own, entry] = [staged.get(path), committed.entry(path)];
    if (!staged.has(path) || (own && passed.has(own.id))) files.set(path, entry);
    else if (own && entry) {
      const step = { from: asFile(before.entry(path)), to: asFile(entry) };
      // If it has the committed lines, or has changed them, what is staged stays as it is.
      const merged = versions.has(asFile(own), step)
        ? undefined
        : versions.changed(asFile(own), step, step.to)?.version;
      if (merged)
        files.set(path, { mode: own.mode, id: repository.projectObjects.write("blob", versions.contentOf(merged)) });
    }
  }
  repository.projectObjects.flush();
  stage(repository, files);
  runGit(repository, ["update-index", "-q", "--refresh"], { accept: [1] });
}
