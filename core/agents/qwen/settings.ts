/** What Qwen Code's own settings decide: where its logs go, and whether hooks run. We never change these. */

import { resolveLinks } from "../../../git/base/disk";
import { isWithin } from "../../../git/base/paths";
import { dirname, resolve } from "../../../git/platform/paths";
import type { Place } from "../shared/adapter";
import { type Fields, fieldsOf, nonEmptyStringOf } from "../shared/fields";
import { settingsIn } from "../shared/settings-file";
import { expandHome, hookFiles, qwenHome, SETTINGS } from "./folders";

/** Folder trust is off unless the user turns it on. Then the deepest rule that covers the directory decides. */
function isTrusted({ directory, env }: Place): boolean {
  if (fieldsOf(fieldsOf(settingsIn(hookFiles.user(env)).security).folderTrust).enabled !== true) return true;
  const rules = settingsIn(env.QWEN_CODE_TRUSTED_FOLDERS_PATH || `${qwenHome(env)}/trustedFolders.json`);
  const [rule] = Object.entries(rules)
    .map(([path, level]) => ({ level, folder: resolveLinks(level === "TRUST_PARENT" ? dirname(path) : path) }))
    .filter(({ folder }) => isWithin(directory, folder))
    .sort((a, b) => b.folder.length - a.folder.length);
  return rule !== undefined && rule.level !== "DO_NOT_TRUST";
}

/** The project's value comes before the user's. */
function setting(place: Place, pick: (settings: Fields) => unknown): { file: string; value: unknown } | undefined {
  const files = [...(isTrusted(place) ? [`${place.directory}/${SETTINGS}`] : []), hookFiles.user(place.env)];
  return files.map((file) => ({ file, value: pick(settingsIn(file)) })).find(({ value }) => value !== undefined);
}

export function whyHooksAreOff(place: Place, level: "project" | "user"): string | undefined {
  if (level === "project" && !isTrusted(place))
    return "Qwen Code runs no project hooks until you trust this folder. Start it here, and agree when it asks.";
  const off = setting(place, ({ disableAllHooks }) => disableAllHooks);
  return off?.value === true ? `Qwen Code's hooks are turned off. Remove disableAllHooks from ${off.file}.` : undefined;
}

/** Qwen Code's folder for a directory, with its logs in `chats/`. `/src/my_app` has `projects/-src-my-app`. */
export function folderOf(place: Place): string {
  const { directory, env } = place;
  const configured = nonEmptyStringOf(setting(place, ({ advanced }) => fieldsOf(advanced).runtimeOutputDir)?.value);
  const base = expandHome(env.QWEN_RUNTIME_DIR || configured || qwenHome(env), env);
  return resolve(directory, base, "projects", directory.replace(/[^A-Za-z0-9]/g, "-"));
}

/** `--resume` looks nowhere else. */
export function logPath(nativeId: string, place: Place): string {
  return `${folderOf(place)}/chats/${nativeId}.jsonl`;
}
