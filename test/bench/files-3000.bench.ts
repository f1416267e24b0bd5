import { againstGit } from "./against-git";
import { generatedTree } from "./trees";

export default () =>
  againstGit(generatedTree(3000), { hook: 0.6, unchanged: 0.45, unwatched: 0.8, undo: 0.6, first: 2, megabytes: 60 });
