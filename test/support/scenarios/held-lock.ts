import { spoolFolder } from "../../../core/store/spool";
import { discover } from "../../../git/repository/discovery";
import { RepositoryLock } from "../../../git/repository/lock";
import { Repository } from "../../../git/repository/repository";
import type { Sandbox } from "../sandbox";
import { until } from "./recording";

export function repositoryOf(repo: Sandbox): Repository {
  return new Repository(discover(repo.root, repo.env), repo.env);
}

/** Holds the repository's lock in the test's own process. */
export function holdLock(repo: Sandbox) {
  const repository = repositoryOf(repo);
  const lock = new RepositoryLock(repository);
  const spool = spoolFolder(repository);
  return {
    spool,
    /** Lets go, and waits until the spool is recorded. No command is run for that. */
    async release() {
      lock[Symbol.dispose]();
      await until(() => !repo.exists(spool) && !repo.exists(`${spool}-closed`));
      new RepositoryLock(repository)[Symbol.dispose]();
    },
    [Symbol.dispose]: () => lock[Symbol.dispose](),
  };
}
