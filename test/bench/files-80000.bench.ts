import { againstGit } from "./against-git";
import { generatedTree } from "./trees";

export default () => againstGit(generatedTree(80_000), { hook: 0.5, undo: 0.15, first: 2, megabytes: 80 });
