import { resolve } from "node:path";

/** Where `.ci/tools` puts a current git and git-lfs. */
const TOOLS = process.env.MENDCODE_TOOLS ?? resolve(import.meta.dir, "../../../.tools/bin");

export const PATH_WITH_TOOLS = `${TOOLS}:${process.env.PATH}`;

/** For `test.skipIf`. In CI a missing tool is a failure, so that no test is skipped there unseen. */
export function lacks(what: string, isPresent = Bun.which(what, { PATH: PATH_WITH_TOOLS }) !== null): boolean {
  if (!isPresent && process.env.MENDCODE_TOOLS) throw new Error(`${what} is needed for the tests`);
  return !isPresent;
}
