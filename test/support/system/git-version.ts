import { lacks, PATH_WITH_TOOLS } from "./tools";

/** For `test.skipIf`, where a test needs a git of at least this version on `PATH_WITH_TOOLS`. */
export function lacksGit(version: string): boolean {
  const reported = Bun.spawnSync(["git", "--version"], { env: { PATH: PATH_WITH_TOOLS } }).stdout.toString();
  const found = /\d+\.\d+\.\d+/.exec(reported)?.[0] ?? "0.0.0";
  return lacks(`git ${version}`, Bun.semver.satisfies(found, `>=${version}`));
}
