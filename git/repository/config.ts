import { existsSync } from "node:fs";
import { readIfPresent, readIfReadable } from "../base/disk";
import type { Environment } from "../base/environment";
import { compileGlob } from "../base/glob";
import type { Location } from "../base/location";
import { toByteString } from "../base/paths";
import { dirname, isAbsolute, resolve } from "../platform/paths";
import { gitHome, isTrue, outerFiles, settingsInVariables, userFile } from "./config-sources";

const MAX_INCLUDE_DEPTH = 10;
/** Before a path: the setting counts only if the file exists. */
const OPTIONAL = ":(optional)";
/** These describe one repository, so only its own file can set them. */
const OWN_KEYS = /^(?:extensions\.|core\.repositoryformatversion$)/;
const SECTION = /\[([\w.-]+)(?:\s+"((?:[^"\\\n]|\\.)*)")?\]/;
const SETTING = /([a-z][\w-]*)[ \t]*(?:=((?:"(?:[^"\\\n]|\\[\s\S])*"|\\[\s\S]|[^\n#;"\\])*))?/;
const TOKEN = new RegExp(`\\s+|[#;][^\\n]*|${SECTION.source}|${SETTING.source}`, "giy");
const CONDITIONAL_INCLUDE = /^includeif\.(gitdir|gitdir\/i|onbranch|hasconfig:remote\.\*\.url):(.*)\.path$/;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", b: "\b", "\n": "" };

/** Resolves quotes and escapes, and drops the blanks outside them at either end. */
function unquote(raw: string): string {
  let value = "";
  let blanks = "";
  let quoted = false;
  for (const [piece, escaped] of raw.matchAll(/\\([\s\S])|[\s\S]/g)) {
    if (!quoted && /^[ \t\r]$/.test(piece)) {
      if (value) blanks += piece;
      continue;
    }
    value += blanks;
    blanks = "";
    if (piece === '"') quoted = !quoted;
    else if (escaped) value += ESCAPES[escaped] ?? escaped;
    else value += piece;
  }
  return value;
}

/** The settings of one file in order, as `section.subsection.key` and value. */
export function* parseGitConfig(text: string): Generator<[string, string]> {
  let section = "";
  for (const [, name, subsection, key, value] of text.replaceAll("\r\n", "\n").matchAll(TOKEN)) {
    if (name) section = name.toLowerCase() + (subsection === undefined ? "" : `.${subsection.replace(/\\(.)/g, "$1")}`);
    if (!key) continue;
    yield [`${section}.${key.toLowerCase()}`, value === undefined ? "true" : unquote(value)];
  }
}

function settingsIn(file: string): Iterable<[string, string]> {
  return parseGitConfig(readIfReadable(file)?.toString() ?? "");
}

/** Git's configuration, read without git: isomorphic-git sees neither the user's file nor includes. */
export class GitConfig {
  private readonly values = new Map<string, string>();
  private readonly gitDir: string;
  private readonly commonDir: string;
  private readonly root: string;

  constructor(
    { root, gitDir, commonDir }: Location,
    private readonly env: Environment,
  ) {
    this.root = root;
    this.gitDir = gitDir;
    this.commonDir = commonDir;
    for (const file of outerFiles(env)) this.load(resolve(root, file), 0);
    for (const key of this.values.keys()) if (OWN_KEYS.test(key)) this.values.delete(key);
    this.load(`${commonDir}/config`, 0);
    if (this.flag("extensions.worktreeconfig")) this.load(`${gitDir}/config.worktree`, 0);
    for (const [key, value] of settingsInVariables(env)) if (!OWN_KEYS.test(key)) this.set(key, value, "/", 0);
  }

  /** Give the section and key in lower case, as in `core.ignorecase`. */
  get(key: string): string | undefined {
    return this.values.get(key);
  }

  keys(prefix: string): string[] {
    return [...this.values.keys()].filter((key) => key.startsWith(prefix));
  }

  flag(key: string): boolean {
    return isTrue(this.get(key));
  }

  /** The file that a setting names, by default one in git's own config folder. */
  file(key: string, defaultName: string): string | undefined {
    const path = this.pathIn(this.get(key), this.root) ?? userFile(defaultName, this.env);
    return path && resolve(this.root, path);
  }

  /** Undefined for an optional file that is not there. */
  private pathIn(value: string | undefined, base: string): string | undefined {
    if (value === undefined) return undefined;
    const isOptional = value.startsWith(OPTIONAL);
    const path = resolve(base, this.expandHome(isOptional ? value.slice(OPTIONAL.length) : value));
    return isOptional && !existsSync(path) ? undefined : path;
  }

  private expandHome(path: string): string {
    return path.startsWith("~/") ? (gitHome(this.env) ?? "~") + path.slice(1) : path;
  }

  private load(file: string, depth: number): void {
    for (const [key, value] of settingsIn(file)) this.set(key, value, file, depth);
  }

  private set(key: string, value: string, file: string, depth: number): void {
    this.values.set(key, value);
    const included = depth < MAX_INCLUDE_DEPTH && this.isInclude(key, file) && this.pathIn(value, dirname(file));
    if (included) this.load(included, depth + 1);
  }

  private isInclude(key: string, file: string): boolean {
    if (key === "include.path") return true;
    const [, condition, argument] = CONDITIONAL_INCLUDE.exec(key) ?? [];
    if (!argument) return false;
    if (condition?.startsWith("hasconfig")) {
      // The repository's own file is read last, but it is the one that names the remotes.
      const matches = compileGlob(toByteString(argument), false);
      return [...this.values, ...settingsIn(`${this.commonDir}/config`)].some(
        ([name, url]) => /^remote\..+\.url$/.test(name) && matches(toByteString(url)),
      );
    }
    let pattern = argument.endsWith("/") ? `${argument}**` : argument;
    let subject = this.gitDir;
    if (condition === "onbranch") {
      subject = /^ref: refs\/heads\/(.*)/.exec(readIfPresent(`${this.gitDir}/HEAD`)?.toString() ?? "")?.[1] ?? "";
    } else {
      pattern = pattern.startsWith("./") ? dirname(file) + pattern.slice(1) : this.expandHome(pattern);
      if (!isAbsolute(pattern)) pattern = `**/${pattern}`;
    }
    return compileGlob(toByteString(pattern), condition === "gitdir/i")(toByteString(subject));
  }
}
