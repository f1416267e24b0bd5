import { againstGit } from "./against-git";
import { generatedTree } from "./trees";

export default () =>
  againstGit(generatedTree(80_000), { hook: 0.1, unchanged: 0.06, unwatched: 0.5, undo: 0.1, first: 2, megabytes: 80 });
