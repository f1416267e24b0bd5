/** `fork --worktree` beside `git worktree add` and `cp -a` of the same ignored files. */
import { BINARY } from "../support/sandbox";
import { Pairs, timeProcess, WARM_UP } from "./timing";
import { generatedTree } from "./trees";

const ROUNDS = 7;
const FILES_PER_PACKAGE = 12;

function measure(pairs: Pairs, sources: number, dependencies: number): void {
  using tree = generatedTree(sources);
  const { repo } = tree;
  repo.write({ ".git/info/exclude": "node_modules/\n.env\n", ".env": "PORT=3000\n" });
  for (let file = 0; file < dependencies; file++) {
    // Most files of a package are small, and a few are not.
    const lines = file % 100 === 0 ? 20_000 : 200;
    const path = `node_modules/package${Math.floor(file / FILES_PER_PACKAGE)}/file${file}.js`;
    repo.write({ [path]: `exports.value = ${file};\n`.repeat(lines) });
  }
  repo.turn("Start", { "new.ts": "new\n" });
  const commands = [
    [BINARY, "fork", "--worktree", "../copy"],
    ["sh", "-ec", "git worktree add --quiet --detach ../copy; cp -a node_modules .env ../copy"],
  ];
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    const times = [0, 0];
    for (const side of round % 2 === 0 ? [0, 1] : [1, 0]) {
      repo.sh("sync");
      times[side] = timeProcess(repo, commands[side]);
      if (Number(repo.sh("find ../copy/node_modules -type f | wc -l")) !== dependencies)
        throw new Error("files are missing");
      // Moved and not deleted, since a disk that is freeing blocks would slow the next run.
      repo.sh(`mv ../copy ../copy-${round}-${side}; git worktree prune`);
    }
    pairs.add(`${sources} files and ${dependencies} ignored: fork ÷ git and cp`, times[0], times[1]);
  }
}

export default () => {
  const pairs = new Pairs();
  measure(pairs, 700, 10_000);
  measure(pairs, 3000, 30_000);
  return pairs.rows(1.3);
};
