import { type GitTarget, runGit } from "../base/system-git";
import type { Repository } from "../repository/repository";

/** The commit that a revision such as `main~2` names. Asks system git: isomorphic-git knows only refs and ids. */
export function resolveCommit(repository: Repository, revision: string): string | undefined {
  const args = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`];
  // An exclusion, as in `^main`, is verified too, and printed with its caret.
  const resolveIn = (target: GitTarget) => /^[0-9a-f]+$/m.exec(runGit(target, args, { accept: [1, 128] }))?.[0];
  return resolveIn(repository) ?? (repository.hasPrivateHistory ? resolveIn(repository.history) : undefined);
}
