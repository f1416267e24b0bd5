/** Brings the user's index up to commits that were made without it, and keeps what was staged. */
import { fromByteString } from "../base/paths";
import { runGit, runGitForBytes } from "../base/system-git";
import { isBinary } from "../base/text";
import { distance } from "../diff/text";
import { type CommitSpan, filesChangedIn } from "../history/committed-diff";
import { mergeText } from "../merge/text";
import { transplant } from "../merge/transplant";
import { Versions } from "../merge/versions";
import { emptyTreeId, type TreeEntry } from "../objects/tree";
import type { Repository } from "../repository/repository";
import { HeadFiles } from "./head-files";
import { stage } from "./make-commits";

/** By path, what the index holds where it differs from `commit`. A path that `add -N` only announced is not listed. */
function stagedAgainst(repository: Repository, commit: string | undefined): Map<string, TreeEntry | undefined> {
  const tree = commit ?? emptyTreeId(repository.objects);
  const args = ["diff-index", "--cached", "--raw", "-z", "--no-abbrev", "--ita-invisible-in-index", tree];
  const rows = runGitForBytes(repository, args).toString("latin1");
  return new Map(
    Array.from(rows.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]*)\0/g), ([, mode = "", id = "", path = ""]) => [
      fromByteString(path),
      /^0+$/.test(id) ? undefined : { mode, id },
    ]),
  );
}

/** The staged blob with the committed change. If it has that change, or has changed its lines, it stays as it is. */
function withCommitted(
  { objects, projectObjects }: Repository,
  own: string,
  before: string | undefined,
  after: string,
): string {
  const [base, staged, committed] = [before, own, after].map((id) => (id ? objects.read(id, "blob") : Buffer.alloc(0)));
  if (!base || !staged || !committed || [base, staged, committed].some(isBinary)) return own;
  const { merged, isClean } = mergeText(base, staged, committed, { ours: "", theirs: "" });
  const result = isClean ? merged : transplant(base, committed, staged, committed);
  return result && distance(result, committed) < distance(staged, committed)
    ? projectObjects.write("blob", result)
    : own;
}

/** `passed` are the blobs that are only earlier states of what has now been committed. */
export function catchUpIndex(repository: Repository, span: CommitSpan, passed: ReadonlySet<string | undefined>): void {
  const versions = new Versions(repository.objects);
  const after = new HeadFiles(repository, versions, span.tip);
  const before = new HeadFiles(repository, versions, span.base);
  const staged = stagedAgainst(repository, span.base);
  const files = new Map<string, TreeEntry | undefined>();
  for (const path of filesChangedIn(repository, span).flatMap(({ path, source }) => [path, source])) {
    const [own, old, entry] = [staged.get(path), before.entry(path), after.entry(path)];
    const isPassed = own !== undefined && passed.has(own.id);
    if (!staged.has(path) || (isPassed && !entry)) files.set(path, entry);
    else if (own && entry) {
      const id = isPassed ? entry.id : withCommitted(repository, own.id, old?.id, entry.id);
      files.set(path, { mode: own.mode === old?.mode ? entry.mode : own.mode, id });
    }
  }
  repository.projectObjects.flush();
  stage(repository, files);
  runGit(repository, ["update-index", "-q", "--refresh"], { accept: [1] });
}
