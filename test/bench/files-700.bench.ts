import { againstGit } from "./against-git";
import { generatedTree } from "./trees";

export default () => againstGit(generatedTree(700), { hook: 0.9, undo: 1, first: 2, megabytes: 60 });
