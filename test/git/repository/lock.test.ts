import { expect, spyOn, test } from "bun:test";
import { repositoryAt } from "../../../git/repository/discovery";
import { RepositoryLock } from "../../../git/repository/lock";
import { Repository } from "../../../git/repository/repository";
import { sandbox } from "../../support/sandbox";

test("a lock is let go if git's settings cannot be read once it is taken", () => {
  using repo = sandbox();
  const repository = new Repository(repositoryAt(repo.root), repo.env);
  spyOn(repository, "refresh").mockImplementationOnce(() => {
    throw new Error("unreadable");
  });
  expect(() => new RepositoryLock(repository)).toThrow("unreadable");
  using again = RepositoryLock.within(repository, 0);
  expect(again).toBeDefined();
});
