/** The project's own commits. */
import { HeadFiles } from "../../git/commit/head-files";
import { type FilePatch, patchesOf } from "../../git/diff/patch";
import { readFrom } from "../../git/diff/renames";
import { type CommitSpan, filesChangedIn } from "../../git/history/committed-diff";
import { Versions } from "../../git/merge/versions";
import { readCommit } from "../../git/objects/commit";
import type { Repository } from "../../git/repository/repository";

export interface CommitJson {
  id: string;
  at: number;
  message: string;
}

export function describeCommit({ objects }: Repository, id: string): CommitJson {
  const { at, message } = readCommit(objects, id);
  return { id, at, message };
}

/** HEAD and its first parents, as far as this clone has them. */
export function recentCommits(repository: Repository, limit: number): CommitJson[] {
  const { objects, refs } = repository;
  const commits: CommitJson[] = [];
  for (let id = refs.head().commit; id && objects.has(id) && commits.length < limit; ) {
    commits.push(describeCommit(repository, id));
    id = readCommit(objects, id).parents[0];
  }
  return commits;
}

export function patchesOfSpan(repository: Repository, span: CommitSpan): FilePatch[] {
  const versions = new Versions(repository.objects);
  const [before, after] = [span.base, span.tip].map((commit) => new HeadFiles(repository, versions, commit));
  const paths = new Set(filesChangedIn(repository, span).flatMap(({ source, path }) => [source, path]));
  const changes = Array.from(paths, (path) => ({
    path,
    from: before?.version(path, []),
    to: after?.version(path, []),
  }));
  return [...patchesOf(changes, readFrom(repository.objects))];
}
