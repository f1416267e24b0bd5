import { resolve } from "node:path";

/** Where `.ci/tools` puts a current git and git-lfs. */
const TOOLS = process.env.MENDCODE_TOOLS ?? resolve(import.meta.dir, "../../../.tools/bin");

export const PATH_WITH_TOOLS = `${TOOLS}:${process.env.PATH}`;

/** For `test.skipIf`. With MENDCODE_TEST_ALL, what is missing is a failure, so that no test is skipped unseen. */
export function lacks(what: string, isPresent = Bun.which(what, { PATH: PATH_WITH_TOOLS }) !== null): boolean {
  if (!isPresent && process.env.MENDCODE_TEST_ALL) throw new Error(`${what} is needed for the tests`);
  return !isPresent;
}

/** For a probe: whether the program is there, and exits with status 0. */
export function succeeds([program = "", ...args]: string[]): boolean {
  const path = Bun.which(program);
  return path !== null && Bun.spawnSync([path, ...args], { env: { PATH: process.env.PATH } }).success;
}

/** Alpine packages it apart from git. */
export function lacksHttpBackend(): boolean {
  const folder = Bun.spawnSync(["git", "--exec-path"]).stdout.toString().trim();
  return lacks("git http-backend", Bun.which("git-http-backend", { PATH: folder }) !== null);
}
