import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";

test.each([
  [".opencode", true],
  ["cache", false],
])("a .gitignore that hides itself appears in %s during a turn, and undo's complete is %p", (folder, complete) => {
  using repo = sandbox({ [`${folder}/kept.txt`]: "kept\n" });
  repo.turn("Work", `echo .gitignore > ${folder}/.gitignore; touch new.txt`);
  expect(repo.json("undo")).toMatchObject({ complete, files: { removed: ["new.txt"] } });
});
