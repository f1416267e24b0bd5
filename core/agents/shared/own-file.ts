import {
  lstatIfPresent,
  readIfPresent,
  removeEmptyFolders,
  removeIfPresent,
  replaceFile,
} from "../../../git/base/disk";
import { dirname } from "../../../git/platform/paths";
import type { Repository } from "../../../git/repository/repository";
import { setExcluded } from "./local-excludes";

/** Every file that `init` writes whole holds this text. A file without it is the user's, and is never touched. */
export const OWN_MARK = "Written by mendcode init";

/** A file that `init` writes whole, such as an agent's extension or slash command. */
export class OwnFile {
  readonly path: string;

  /** It lies in a worktree, where it is kept from git, or in one of the user's own folders. */
  constructor(
    private readonly place: Repository | { root: string },
    private readonly relativePath: string,
  ) {
    this.path = `${place.root}/${relativePath}`;
  }

  /** Undefined if the file is absent or is the user's. */
  read(): string | undefined {
    const text = readIfPresent(this.path)?.toString();
    return text?.includes(OWN_MARK) ? text : undefined;
  }

  isUsers(): boolean {
    return lstatIfPresent(this.path) !== undefined && this.read() === undefined;
  }

  /** `text` has to hold `OWN_MARK`. Returns whether the file changed. */
  write(text: string): boolean {
    if (this.isUsers()) return false;
    this.setExcluded(true);
    if (this.read() === text) return false;
    replaceFile(this.path, text);
    return true;
  }

  /** Also removes the folders that this leaves empty. Returns whether there was a file of ours. */
  remove(): boolean {
    this.setExcluded(false);
    if (this.read() === undefined) return false;
    removeIfPresent(this.path);
    removeEmptyFolders(dirname(this.path), this.place.root);
    return true;
  }

  private setExcluded(isExcluded: boolean): void {
    if ("location" in this.place) setExcluded(this.place, this.relativePath, isExcluded);
  }
}
