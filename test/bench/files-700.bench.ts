import { againstGit } from "./against-git";
import { generatedTree } from "./trees";

export default () =>
  againstGit(generatedTree(700), { hook: 0.8, unchanged: 0.55, unwatched: 0.9, undo: 0.8, first: 1.5, megabytes: 60 });
