import { againstGit } from "./against-git";
import { LINUX_SOURCE, Tree } from "./trees";

export default () => {
  const archive = LINUX_SOURCE;
  if (!archive) {
    console.error("Skipped: install Debian's linux-source package to measure the Linux tree.");
    return [];
  }
  return againstGit(
    Tree.of((repo) => repo.ok(["tar", "-xf", archive, "--strip-components=1"])),
    { hook: 0.1, unchanged: 0.06, unwatched: 0.5, undo: 0.1, first: 2 },
  );
};
