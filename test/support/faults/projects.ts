import type { Sandbox } from "../sandbox";

/** Makes an empty sandbox a repository with one commit. */
export function startProject(repo: Sandbox): void {
  repo.sh("git init -q; echo one > app.txt; git add .; git commit -qm Start");
}

/** Whether any object, reachable or not, or any other file of the repository holds the text. */
export function holds(repo: Sandbox, text: string, gitDir = ".git"): boolean {
  const stores = repo.sh(`find ${gitDir} -name objects -type d`).trim().split("\n");
  const objectsIn = (store: string) =>
    repo.ok(["git", `--git-dir=${gitDir}`, "cat-file", "--batch-all-objects", "--batch"], {
      env: { GIT_OBJECT_DIRECTORY: store },
    });
  return (
    stores.some((store) => objectsIn(store).includes(text)) || repo.exec(["grep", "-rqF", text, gitDir]).exitCode === 0
  );
}
