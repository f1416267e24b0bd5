/** Where `-o` writes. Nothing is overwritten unasked, no link is followed, and no file is ever seen half written. */

import { closeSync, openSync, statSync, writeFileSync } from "node:fs";
import { UserError } from "../../core/base/errors";
import type { Host } from "../../core/store/workspace";
import { lstatIfPresent, makeFolders, removeIfPresent, resolveLinks } from "../../git/base/disk";
import { errno } from "../../git/base/errors";
import { giveToFolderOwner } from "../../git/base/ownership";
import { platform } from "../../git/platform/current";
import { basename, dirname, isAbsolute, join, relative, resolve, whyUnusable } from "../../git/platform/paths";

export interface Destination {
  /** As typed: a file, or a folder. */
  path: string;
  force?: boolean;
  /** If `path` is a folder, the file in it is named after the title and extension: `fix-the-login.html`. */
  title: string;
  extension: string;
}

/** At most 200 bytes, which leaves a file's name room for its number and extension. */
function slugOf(title: string): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
  return Array.from(words.join("-")).slice(0, 50).join("").replace(/-$/, "") || "session";
}

function alreadyExists(path: string): UserError {
  return new UserError("conflict", `${path} already exists.`, "Add --force to replace it, or give another name.");
}

/** Reserves a name by creating an empty file. False if the name is taken, even by a link that leads nowhere. */
function claim(path: string): boolean {
  try {
    closeSync(openSync(path, "wx"));
    return true;
  } catch (error) {
    if (errno(error) !== "EEXIST") throw error;
    return false;
  }
}

/**
 * A folder on the way to `path` that is a symbolic link. Only folders below `cwd` count, since a cloned repository may
 * have put a link there. Links elsewhere, such as macOS's /tmp, belong to the system.
 */
function linkedFolder(path: string, cwd: string): string | undefined {
  for (let folder = dirname(path); folder.startsWith(`${cwd}/`); folder = dirname(folder))
    if (lstatIfPresent(folder)?.isSymbolicLink()) return folder;
  return undefined;
}

export class OutputFile {
  private readonly path: string;
  private readonly isFolder: boolean;
  private readonly mode: number = 0o666;

  /** Refuses at once, before any work is done or any editor opened. */
  constructor(
    private readonly host: Host,
    private readonly destination: Destination,
  ) {
    const { path: typed, force } = destination;
    this.path = resolve(host.cwd, typed);
    const unusable = whyUnusable(basename(this.path));
    if (unusable)
      throw new UserError("invalid_input", `${typed} cannot be written: ${unusable}.`, "Give another name.");
    // The folder that we work in may well be reached through a link.
    const stat = this.path === host.cwd ? statSync(this.path) : lstatIfPresent(this.path);
    this.isFolder = stat ? stat.isDirectory() : typed.endsWith("/");
    const link = stat?.isSymbolicLink() ? this.path : linkedFolder(this.path, host.cwd);
    if (link) {
      const target = resolveLinks(this.path);
      const hint = isAbsolute(target) && target !== this.path ? `Give its target, ${target}.` : "Give another name.";
      const name = link === this.path ? typed : relative(host.cwd, link);
      throw new UserError("invalid_input", `${name} is a symbolic link, which is never written through.`, hint);
    }
    if (this.isFolder) return;
    if (typed.endsWith("/")) throw new UserError("invalid_input", `${typed} is not a folder.`, "Give another name.");
    if (stat && !stat.isFile())
      throw new UserError("invalid_input", `${typed} is not a regular file.`, "Leave out -o to write to stdout.");
    if (stat && !force) throw alreadyExists(typed);
    if (stat) this.mode = stat.mode & 0o777;
    if (!lstatIfPresent(`${dirname(this.path)}/`)?.isDirectory())
      throw new UserError("not_found", `There is no folder ${dirname(typed)}.`, "Create it, or give another path.");
  }

  /** Returns the file's full path. */
  write(chunks: Iterable<string>): string {
    if (this.isFolder) makeFolders(this.path);
    const temporary = join(this.isFolder ? this.path : dirname(this.path), `.mendcode-${this.host.uuid()}.tmp`);
    const fd = openSync(temporary, "wx", this.mode);
    try {
      for (const chunk of chunks) writeFileSync(fd, chunk);
      const path = this.claimName();
      platform.rename(temporary, path);
      giveToFolderOwner(path);
      return path;
    } finally {
      closeSync(fd);
      removeIfPresent(temporary);
    }
  }

  private claimName(): string {
    const { path: typed, force, title, extension } = this.destination;
    if (!this.isFolder) {
      if (force || claim(this.path)) return this.path;
      throw alreadyExists(typed);
    }
    for (let number = 1; ; number++) {
      const path = join(this.path, `${slugOf(title)}${number === 1 ? "" : `-${number}`}.${extension}`);
      if (claim(path)) return path;
    }
  }
}
