/** Which remote is meant, and how git reaches it. */

import { lstatIfPresent } from "../base/disk";
import { runGit } from "../base/system-git";
import { resolve } from "../platform/paths";
import type { Repository } from "../repository/repository";
import { transportVariables } from "./environment";

export type Direction = "push" | "fetch";

export interface Address {
  /** Undefined for a bare URL or path. */
  name?: string;
  url: string;
  /** `url` is the remote's fetch URL, so the remote-tracking refs describe it. False for a separate push URL. */
  isTracked?: boolean;
  /** The remote's own settings that concern the connection. */
  settings: [string, string][];
}

const CONNECTION_KEYS = ["proxy", "proxyauthmethod", "uploadpack", "receivepack", "vcs"];

export function withoutPassword(text: string): string {
  return text.replace(/(https?:\/\/)[^/@\s]*@/g, "$1");
}

/** The remotes that git's configuration names. `Remote` talks to one of them. */
export class RemoteConfig {
  /** Each remote's first URL, by name. Git is asked for them, so `GIT_CONFIG_*` variables count. */
  private readonly urls = new Map<string, string>();
  private readonly config = new Map<string, string>();

  constructor(private readonly repository: Repository) {
    // `git config` passes in silence over a repository that git does not trust, and this does not.
    this.git(["rev-parse", "--git-dir"]);
    const listed = this.git(["config", "--null", "--get-regexp", "^(remote|branch)\\."]);
    for (const [, key = "", value = ""] of listed.matchAll(/([^\0\n]+)\n([^\0]*)\0/g)) {
      const name = /^remote\.(.+)\.url$/.exec(key)?.[1];
      if (name && !this.urls.has(name)) this.urls.set(name, value);
      this.config.set(key, value);
    }
  }

  get names(): string[] {
    return [...this.urls.keys()];
  }

  /** The remote that git would use, or else the only remote. */
  defaultName(direction: Direction): string | undefined {
    const { branch } = this.repository.refs.head();
    const forPush = direction === "push" ? [`branch.${branch}.pushremote`, "remote.pushdefault"] : [];
    const configured = [...forPush, `branch.${branch}.remote`].map((key) => this.config.get(key));
    const only = this.urls.size === 1 ? this.names : [];
    return [...configured, "origin", ...only].find((name) => name !== undefined && this.urls.has(name));
  }

  /** By name, URL, or path relative to `cwd`. */
  find(given: string, direction: Direction, cwd: string): Address | undefined {
    const configured = this.urls.get(given);
    if (configured === undefined) {
      if (/^[^/\s]+:/.test(given)) return { url: given, settings: [] };
      const path = resolve(cwd, given);
      const isRepository = lstatIfPresent(`${path}/HEAD`) ?? lstatIfPresent(`${path}/.git`);
      return given.includes("/") || (given && isRepository) ? { url: path, settings: [] } : undefined;
    }
    // `get-url` knows only the remotes of the repository's own config.
    const urlFor = (...flags: string[]) => this.git(["remote", "get-url", ...flags, "--", given]).trim() || configured;
    const fetchUrl = urlFor();
    const url = direction === "push" ? urlFor("--push") : fetchUrl;
    const settings = CONNECTION_KEYS.flatMap((key): [string, string][] => {
      const value = this.config.get(`remote.${given}.${key}`);
      return value === undefined ? [] : [[key, value]];
    });
    return { name: given, url, isTracked: url === fetchUrl, settings };
  }

  private git(args: readonly string[]): string {
    return runGit(this.repository, args, { accept: [1, 2], env: transportVariables(this.repository.env, []) });
  }
}
