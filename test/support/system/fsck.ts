import { basename } from "node:path";
import type { Sandbox } from "../sandbox";

/** `git fsck` starts a process to check each of these files even where there is none, which is most of its time. */
const OPTIONAL_FILES = { "commit-graph": "core.commitGraph", "multi-pack-index": "core.multiPackIndex" };

/** All that `git fsck --strict` says of a repository. `paths` lists the files of every object store that it uses. */
export function fsck(repo: Sandbox, gitDir: string, paths: string[]): string {
  const skipped = Object.entries(OPTIONAL_FILES)
    .filter(([name]) => !paths.some((path) => basename(path).startsWith(name)))
    .flatMap(([, setting]) => ["-c", `${setting}=false`]);
  const argv = ["git", ...skipped, `--git-dir=${gitDir}`, "fsck", "--strict", "--no-dangling", "--no-progress"];
  const { exitCode, stdout, stderr } = repo.exec(argv);
  return (exitCode === 0 ? "" : `exit ${exitCode}\n`) + stdout + stderr;
}
