/** The setting that keeps Claude Code from running any hook. We read it, and never change it. */

import { findHome } from "../../../git/base/environment";
import { repositoryAt } from "../../../git/repository/discovery";
import type { Place } from "../shared/adapter";
import { settingsIn } from "../shared/settings-file";
import { hookFiles, LOCAL_SETTINGS } from "./folders";

export function whyHooksAreOff({ directory, env }: Place): string | undefined {
  const location = repositoryAt(directory);
  const strongestFirst = [
    location ? hookFiles.project(location) : `${directory}/${LOCAL_SETTINGS}`,
    `${directory}/.claude/settings.json`,
    ...(findHome(env) === undefined ? [] : [hookFiles.user(env)]),
  ];
  const decisive = strongestFirst
    .map((file) => ({ file, isOff: settingsIn(file).disableAllHooks }))
    .find(({ isOff }) => isOff !== undefined);
  return decisive?.isOff === true
    ? `Claude Code's hooks are turned off. Remove disableAllHooks from ${decisive.file}.`
    : undefined;
}
