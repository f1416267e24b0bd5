import type { Environment } from "../base/environment";
import { GitError } from "../base/errors";
import { BORROWED_OBJECTS, type GitOptions, type GitOutput, spawnGit } from "../base/system-git";
import { Staging } from "../maintenance/staging";
import type { Repository } from "../repository/repository";
import { type Address, withoutPassword } from "./address";
import { transportVariables } from "./environment";

/**
 * Git is given a remote of our own with the same address. With the user's own remote, its refspecs would move
 * remote-tracking refs, `mirror` would send every ref, and a partial clone's filter would leave out our files.
 */
const STAND_IN = "mendcode-transport";
/** Keeps a command line well within every system's limit. */
const REFS_PER_PUSH = 400;

const FETCH = [
  // By default git does not sync the loose objects that it unpacks.
  "-c",
  "core.fsync=objects,pack-metadata",
  "fetch",
  "--quiet",
  "--no-write-fetch-head",
  "--no-tags",
  "--no-prune",
  "--no-recurse-submodules",
  "--no-auto-gc",
  "--no-write-commit-graph",
  "--refmap=",
  "--stdin",
  STAND_IN,
];
const PUSH = ["push", "--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];

export interface RefUpdate {
  ref: string;
  id: string;
  /** The id that the ref must still have on the remote. Undefined for a new ref. */
  expected: string | undefined;
}

/** A remote, reached by the system's git with the user's own credentials. It writes no ref unasked. */
export class Remote {
  /** Safe to print. */
  readonly url: string;
  readonly name: string | undefined;
  readonly isTracked: boolean;
  private readonly env: Environment;

  constructor(
    private readonly repository: Repository,
    { name, url, isTracked = false, settings }: Address,
    mayPrompt: boolean,
  ) {
    this.name = name;
    this.isTracked = isTracked;
    this.url = withoutPassword(url);
    const own = [["url", url], ...settings].map(([key, value = ""]) => [`remote.${STAND_IN}.${key}`, value] as const);
    const variables = transportVariables(repository.env, [...own, ["fetch.bundleuri", ""]]);
    this.env = { GIT_TERMINAL_PROMPT: mayPrompt ? "1" : "0", ...variables };
  }

  get label(): string {
    return this.name ?? this.url;
  }

  list(patterns: readonly string[]): Map<string, string> {
    const { stdout } = this.git(["ls-remote", "--refs", STAND_IN, ...patterns]);
    return new Map(Array.from(stdout.matchAll(/^(\w+)\t(.+)$/gm), ([, id = "", ref = ""]) => [ref, id]));
  }

  /** Brings the objects of the remote's refs, and writes no ref. The caller holds the lock of sharing. */
  fetch(refs: readonly string[]): void {
    if (refs.length === 0) return;
    using staging = new Staging(this.repository, "share");
    this.git(FETCH, {
      input: refs.map((ref) => `${ref}\n`).join(""),
      env: { ...staging.gitVariables, [BORROWED_OBJECTS]: "" },
    });
    staging.moveIn();
  }

  /** Moves each ref by compare-and-swap. Returns the reason for each ref that did not move. */
  push(updates: readonly RefUpdate[]): Map<string, string> {
    this.repository.objects.flush();
    const refused = new Map<string, string>();
    for (let start = 0; start < updates.length; start += REFS_PER_PUSH) {
      const batch = updates.slice(start, start + REFS_PER_PUSH);
      const leases = batch.map(({ ref, expected = "" }) => `--force-with-lease=${ref}:${expected}`);
      const refspecs = batch.map(({ ref, id }) => `${id}:${ref}`);
      const { stdout, stderr } = this.git([...PUSH, ...leases, STAND_IN, ...refspecs], { accept: [1] });
      const lines = stdout.matchAll(/^(.)\t\w+:(\S+)\t(.*)$/gm);
      const answers = new Map(Array.from(lines, ([, flag, ref, summary]) => [ref, { flag, summary }]));
      const remarks = Array.from(stderr.matchAll(/^remote: (.*\S)/gm), ([, line]) => line);
      for (const { ref } of batch) {
        const { flag = "!", summary = withoutPassword(stderr.trim()) } = answers.get(ref) ?? {};
        if (flag === "!") refused.set(ref, [summary, ...remarks].join(" "));
      }
    }
    return refused;
  }

  private git(args: readonly string[], options: GitOptions = {}): GitOutput {
    try {
      return spawnGit(this.repository.history, args, { ...options, env: { ...this.env, ...options.env } });
    } catch (error) {
      if (!(error instanceof GitError) || error.code !== "git_failed") throw error;
      const hint = `mendcode uses git's own credentials, so check that \`git ls-remote ${this.label}\` works.`;
      throw new GitError("git_failed", withoutPassword(error.message).replaceAll(STAND_IN, this.label), hint);
    }
  }
}
