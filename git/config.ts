import { dirname, resolve } from "node:path";
import { readIfPresent } from "./disk";
import { configHome, type Environment, homeFolder } from "./environment";
import { errno } from "./errors";
import { toByteString } from "./paths";
import { compileGlob } from "./snapshot/glob";

const MAX_INCLUDE_DEPTH = 10;
const TOKEN =
  /\s+|[#;].*|\[([\w.-]+)(?:\s+"((?:[^"\\\n]|\\.)*)")?\]|([a-z][\w-]*)[ \t]*(?:=((?:"(?:[^"\\\n]|\\[\s\S])*"|\\[\s\S]|[^\n#;"\\])*))?/giy;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", b: "\b", "\n": "" };

/** The settings of one file in order, as `section.subsection.key` and value. */
export function* parseGitConfig(text: string): Generator<[string, string]> {
  let section = "";
  for (const [, name, subsection, key, value] of text.replaceAll("\r\n", "\n").matchAll(TOKEN)) {
    if (name) section = name.toLowerCase() + (subsection === undefined ? "" : `.${subsection.replace(/\\(.)/g, "$1")}`);
    if (!key) continue;
    const plain = value?.trim().replace(/\\([\s\S])|"/g, (_, escaped = "") => ESCAPES[escaped] ?? escaped);
    yield [`${section}.${key.toLowerCase()}`, plain ?? "true"];
  }
}

/** Git's configuration, read without git: isomorphic-git sees neither the user's file nor includes. */
export class GitConfig {
  private readonly values = new Map<string, string>();

  constructor(
    private readonly gitDir: string,
    commonDir: string,
    private readonly env: Environment,
  ) {
    for (const file of ["/etc/gitconfig", `${configHome(env)}/git/config`, `${homeFolder(env)}/.gitconfig`]) {
      this.load(file, 0);
    }
    // Extensions describe one repository, so only its own file can set them.
    for (const key of this.keys("extensions.")) this.values.delete(key);
    this.load(`${commonDir}/config`, 0);
    if (this.flag("extensions.worktreeconfig")) this.load(`${gitDir}/config.worktree`, 0);
  }

  /** Section and key in lower case. */
  get(key: string): string | undefined {
    return this.values.get(key);
  }

  keys(prefix: string): string[] {
    return [...this.values.keys()].filter((key) => key.startsWith(prefix));
  }

  flag(key: string): boolean {
    return /^(?:true|yes|on|-?[1-9]\d*)$/i.test(this.get(key) ?? "");
  }

  /** A file that a setting names, by default one in git's own config folder. */
  file(key: string, defaultName: string, base: string): string {
    return resolve(base, this.expandHome(this.get(key) ?? `${configHome(this.env)}/git/${defaultName}`));
  }

  private expandHome(path: string): string {
    return path.startsWith("~/") ? homeFolder(this.env) + path.slice(1) : path;
  }

  private load(file: string, depth: number): void {
    let text: string;
    try {
      text = readIfPresent(file)?.toString() ?? "";
    } catch (error) {
      if (errno(error) === "EACCES") return;
      throw error;
    }
    for (const [key, value] of parseGitConfig(text)) {
      this.values.set(key, value);
      if (depth < MAX_INCLUDE_DEPTH && this.isInclude(key, file)) {
        this.load(resolve(dirname(file), this.expandHome(value)), depth + 1);
      }
    }
  }

  private isInclude(key: string, file: string): boolean {
    if (key === "include.path") return true;
    const [, condition, argument] = /^includeif\.(gitdir|gitdir\/i|onbranch):(.*)\.path$/.exec(key) ?? [];
    if (!argument) return false;
    let pattern = argument.endsWith("/") ? `${argument}**` : argument;
    let subject = this.gitDir;
    if (condition === "onbranch") {
      subject = /^ref: refs\/heads\/(.*)/.exec(readIfPresent(`${this.gitDir}/HEAD`)?.toString() ?? "")?.[1] ?? "";
    } else {
      pattern = pattern.startsWith("./") ? dirname(file) + pattern.slice(1) : this.expandHome(pattern);
      if (!pattern.startsWith("/")) pattern = `**/${pattern}`;
    }
    return compileGlob(toByteString(pattern), condition === "gitdir/i")(toByteString(subject));
  }
}
