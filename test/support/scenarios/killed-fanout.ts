import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { BINARY, type Sandbox } from "../sandbox";

/** The variables with which `command` runs as git is about to fill the index of a fan-out's second worktree. */
function atSecondWorktree(repo: Sandbox, command: string): { PATH: string } {
  const bin = `${repo.home}/bin`;
  const once = `if [ -e ${bin}/seen ]; then ${command}; else : > ${bin}/seen; fi`;
  repo.write({
    [`${bin}/git`]: `#!/bin/sh\ncase "$*" in *read-tree*) ${once};; esac\nexec ${Bun.which("git")} "$@"\n`,
    [`${bin}/claude`]: "#!/bin/sh\n",
  });
  repo.sh(`chmod +x ${bin}/*`);
  return { PATH: `${bin}:${repo.env.PATH}` };
}

export function worktreesBeside(repo: Sandbox): string[] {
  return readdirSync(repo.base).flatMap((name) => (name.startsWith("project-") ? [`${repo.base}/${name}`] : []));
}

/** Kills a fan-out whose first worktree is ready and whose second is half made. Returns the first one's fork. */
export function killFanout(repo: Sandbox, ...agents: string[]): { id: string; directory: string } {
  const env = atSecondWorktree(repo, "kill -KILL $PPID; exit 1");
  repo.exec([BINARY, "fanout", "say Hello", ...agents], { env });
  const markOf = (directory: string) => `${repo.root}/.git/worktrees/${basename(directory)}/mendcode-fork`;
  const directory = worktreesBeside(repo).find((it) => repo.exists(markOf(it)));
  if (!directory || worktreesBeside(repo).length !== 2)
    throw new Error("the fan-out was not killed at its second worktree");
  return { id: JSON.parse(repo.read(markOf(directory))).session, directory };
}
