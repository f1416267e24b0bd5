/**
 * The files of the user's HEAD in the form that they have in a worktree, and the way back. Snapshots hold the bytes on
 * disk, while git may convert line ends and run filters such as LFS.
 */

import { encodeName, lineage } from "../base/paths";
import { runGit, runGitForBytes } from "../base/system-git";
import { isBinary } from "../base/text";
import type { Version, Versions } from "../merge/versions";
import { readCommit } from "../objects/commit";
import { EXECUTABLE, FILE, FOLDER, LINK, SUBMODULE, type TreeEntry, TreeReader } from "../objects/tree";
import type { Repository } from "../repository/repository";
import { Scope } from "../snapshot/scope";

function heedsMode({ config }: Repository): boolean {
  return config.get("core.filemode") === undefined || config.flag("core.filemode");
}

/** Git knows a file only as executable or not, and with `core.fileMode` off not even that. */
export function asGitSees(repository: Repository, version: Version): Version {
  if (version?.type !== "file") return version?.type === "link" ? version : undefined;
  return { ...version, mode: heedsMode(repository) && version.mode & 0o100 ? 0o755 : 0o644 };
}

export function pathsAsInput(paths: Iterable<string>): Buffer {
  return Buffer.concat(Array.from(paths, (path) => encodeName(`${path}\0`)));
}

function withLineEnds(content: Buffer, from: string, to: string): Buffer {
  return Buffer.from(content.toString("latin1").replaceAll(from, to), "latin1");
}

export class HeadFiles {
  private readonly trees: TreeReader;
  private readonly root: string | undefined;
  private scope: Scope | undefined;
  private readonly filtered = new Set<string>();
  /** The paths that have LF in git and CRLF on disk. */
  private readonly converted = new Set<string>();

  /** `commit` is undefined on a branch that has none yet. */
  constructor(
    private readonly repository: Repository,
    private readonly versions: Versions,
    readonly commit: string | undefined,
  ) {
    this.trees = new TreeReader(repository.objects);
    this.root = commit && readCommit(repository.objects, commit).tree;
  }

  /** Asks git which of these paths it filters. Without this, their versions are taken as git stores them. */
  learnFilters(paths: Iterable<string>): void {
    const args = ["check-attr", "--stdin", "-z", "filter", "ident", "working-tree-encoding"];
    const answers = runGit(this.repository, args, { input: pathsAsInput(paths) });
    for (const [, path = "", value] of answers.matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g))
      if (value !== "unspecified" && value !== "unset") this.filtered.add(path);
  }

  entry(path: string): TreeEntry | undefined {
    const entry = this.root === undefined ? undefined : this.trees.find(this.root, path);
    return entry?.mode === FOLDER ? undefined : entry;
  }

  isInSubmodule(path: string): boolean {
    return lineage(path).some((part) => this.entry(part)?.mode === SUBMODULE);
  }

  /** `samples` are versions that the file has had on disk. If they all have CRLF, so does the result. */
  version(path: string, samples: readonly Version[]): Version {
    const { repository, versions } = this;
    const entry = this.entry(path);
    if (!entry || entry.mode === SUBMODULE) return undefined;
    if (entry.mode === LINK) return { type: "link", id: entry.id, mode: 0 };
    const stored = asGitSees(repository, { type: "file", id: entry.id, mode: entry.mode === EXECUTABLE ? 0o755 : 0 });
    if (!stored || samples.some((it) => it?.id === stored.id)) return stored;
    if (this.filtered.has(path)) {
      const smudged = runGitForBytes(repository, ["cat-file", "--filters", `--path=${path}`, entry.id]);
      return versions.withContent(stored, smudged);
    }
    const onDisk = samples.filter((it) => it !== undefined);
    if (onDisk.length === 0 || !onDisk.every((it) => versions.contentOf(it).includes("\r\n"))) return stored;
    const content = versions.contentOf(stored);
    if (content.includes("\r") || isBinary(content)) return stored;
    this.converted.add(path);
    return versions.withContent(stored, withLineEnds(content, "\n", "\r\n"));
  }

  /** With `core.fileMode` off, `git commit` takes the mode from the index, as after `git mv` or `git add --chmod`. */
  private isKnownAsExecutable(path: string): boolean {
    const { location, config } = this.repository;
    this.scope ??= new Scope(location, config, "");
    const staged = this.scope.trackedMode(path);
    return staged === undefined ? this.entry(path)?.mode === EXECUTABLE : staged.toString(8) === EXECUTABLE;
  }

  /** Stores a version among the user's objects, as `git add` would. They have to be flushed. */
  store(path: string, version: Version): TreeEntry | undefined {
    if (!version) return undefined;
    const { repository } = this;
    const content = this.versions.contentOf(version);
    if (version.type === "link") return { mode: LINK, id: repository.projectObjects.write("blob", content) };
    const input = this.converted.has(path) ? withLineEnds(content, "\r\n", "\n") : content;
    // Git is asked only where it might convert something, since each call starts a process.
    const id =
      this.filtered.has(path) || input.includes("\r\n")
        ? runGit(repository, ["hash-object", "-w", "--stdin", `--path=${path}`], { input }).trim()
        : repository.projectObjects.write("blob", input);
    const isExecutable = heedsMode(repository) ? version.mode === 0o755 : this.isKnownAsExecutable(path);
    return { mode: isExecutable ? EXECUTABLE : FILE, id };
  }
}
