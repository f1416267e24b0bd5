import { expect } from "bun:test";
import type { Sandbox } from "../sandbox";

/** In no shape that redaction knows, so that it does get recorded. */
export const SECRET = "correct horse battery staple";

export function isStored(repo: Sandbox, text: string): boolean {
  const common = repo.git("rev-parse", "--git-common-dir");
  const inObjects = [common, `${common}/mendcode-local/copies`]
    .filter((gitDir) => repo.exists(gitDir))
    .some((gitDir) => repo.git(`--git-dir=${gitDir}`, "cat-file", "--batch-all-objects", "--batch").includes(text));
  return (
    inObjects || repo.exec(["grep", "-rqF", text, `${common}/mendcode`, `${common}/mendcode-local`]).exitCode === 0
  );
}

export function expectSound(repo: Sandbox): void {
  expect(repo.fsck()).toBe("");
  expect(repo.json("doctor").problems).toEqual([]);
}
