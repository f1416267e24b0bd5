import type { Repository } from "../../git/repository/repository";
import { isContent } from "../../git/snapshot/compare";
import type { RestorePlan } from "../store/restore-log";
import { readSafetyCopies } from "../store/restore-log";
import { type ProtectedCopyJson, queryProtectedCopies } from "./protection";

export interface SafetyCopyJson extends Pick<RestorePlan, "id" | "at" | "reason" | "session" | "directory"> {
  /** A commit in `gitDir`, with the files under `before/`. */
  commit: string;
  gitDir: string;
  /** The paths whose earlier content the copy holds. */
  files: string[];
}

export interface SafetyCopiesJson {
  /** Newest first. */
  copies: SafetyCopyJson[];
  /** Earlier versions of protected files, newest first. Absent if there is none. */
  protected?: ProtectedCopyJson[];
  more: boolean;
}

/** With `session`, an id, only the copies that were made for that session. */
export function querySafetyCopies(repository: Repository, limit: number, session?: string): SafetyCopiesJson {
  const found = readSafetyCopies(repository)
    .filter(({ plan }) => !session || plan.session === session)
    .take(limit + 1)
    .toArray();
  const copies = found.slice(0, limit).map(({ commit, plan }) => ({
    id: plan.id,
    at: plan.at,
    reason: plan.reason,
    session: plan.session,
    directory: plan.directory,
    commit,
    gitDir: repository.local.objects.has(commit) ? repository.local.copiesDir : repository.location.commonDir,
    files: plan.writes.filter(({ from }) => isContent(from)).map(({ path }) => path),
  }));
  const versions = queryProtectedCopies(repository, limit + 1, session);
  return {
    copies,
    protected: versions.length > 0 ? versions.slice(0, limit) : undefined,
    more: found.length > limit || versions.length > limit,
  };
}
