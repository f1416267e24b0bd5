/** Where git takes its settings from, besides the repository's own files. */

import { type Environment, findHome } from "../base/environment";
import { findGit } from "../base/system-git";
import { platform } from "../platform/current";
import { ownPath } from "../platform/paths";

/** A word as `git -c` quotes it for its children: in single quotes, which it leaves for `'` and `!`. */
const QUOTED = String.raw`'[^']*'(?:\\['!]'[^']*')*`;
const PARAMETER = new RegExp(`(${QUOTED})(=(${QUOTED})?)?`, "g");

export function isTrue(value: string | undefined): boolean {
  return /^(?:true|yes|on|-?[1-9]\d*)$/i.test(value ?? "");
}

/** Git heeds $HOME on Windows too. */
export function gitHome(env: Environment): string | undefined {
  return env.HOME ? ownPath(env.HOME) : findHome(env);
}

/** Git's `gitconfig` or `gitattributes` for all users of this machine. */
export function systemFiles(name: string, env: Environment): string[] {
  return platform.systemGitFolders(findGit(env), env).map((folder) => `${folder}/${name}`);
}

function systemConfigs(env: Environment): string[] {
  if (isTrue(env.GIT_CONFIG_NOSYSTEM)) return [];
  return env.GIT_CONFIG_SYSTEM === undefined ? systemFiles("gitconfig", env) : [env.GIT_CONFIG_SYSTEM];
}

/** A file in the user's folder of git settings. Undefined if there is no home. */
export function userFile(name: string, env: Environment): string | undefined {
  if (env.XDG_CONFIG_HOME) return `${env.XDG_CONFIG_HOME}/git/${name}`;
  const home = gitHome(env);
  return home && `${home}/.config/git/${name}`;
}

/** The system's file and the user's, in the order in which they are read. */
export function outerFiles(env: Environment): string[] {
  const home = gitHome(env);
  const usual = [userFile("config", env), home && `${home}/.gitconfig`];
  return [...systemConfigs(env), ...(env.GIT_CONFIG_GLOBAL === undefined ? usual : [env.GIT_CONFIG_GLOBAL])].flatMap(
    (file) => file || [],
  );
}

/** Only a subsection keeps its case. */
function normalKey(key: string): string {
  return key.replace(/^[^.]*|[^.]*$/g, (name) => name.toLowerCase());
}

function unquoted(word: string): string {
  return word.slice(1, -1).replace(/'\\(['!])'/g, "$1");
}

/** The settings that override every file: those under `GIT_CONFIG_COUNT`, then those of `git -c`. */
export function* settingsInVariables(env: Environment): Generator<[string, string]> {
  for (let at = 0; at < Number(env.GIT_CONFIG_COUNT); at++) {
    const key = env[`GIT_CONFIG_KEY_${at}`];
    if (key === undefined) break;
    yield [normalKey(key), env[`GIT_CONFIG_VALUE_${at}`] ?? ""];
  }
  for (const [, first = "", equals, second] of (env.GIT_CONFIG_PARAMETERS ?? "").matchAll(PARAMETER)) {
    // `'key'='value'`, or from git before 2.31 `'key=value'`.
    const [key = "", value] = equals ? [unquoted(first), second && unquoted(second)] : unquoted(first).split(/=(.*)/s);
    yield [normalKey(key), value ?? "true"];
  }
}
