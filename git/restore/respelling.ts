/**
 * On a disk that folds names, a change to `src/a` reaches `Src/a`, whatever history says. So each change is given the
 * path that it will really reach, and is then judged like any other. A name that the changes remove is in nobody's way.
 */
import { isDenied } from "../base/errors";
import { baseName, childPath, parentPath } from "../base/paths";
import type { Change } from "../snapshot/compare";
import type { WorktreeReader } from "./worktree-reader";

export class Respelling {
  private readonly removed: Set<string>;
  private readonly reached = new Map<string, string>([["", ""]]);
  private readonly present = new Map<string, string>([["", ""]]);

  constructor(
    private readonly reader: WorktreeReader,
    changes: readonly Change[],
  ) {
    this.removed = new Set(changes.filter(({ to }) => !to).map(({ path }) => path));
  }

  /** The path with each of its names as the disk spells it, unless the changes remove that spelling. */
  reachedBy(path: string): string {
    const known = this.reached.get(path);
    if (known !== undefined) return known;
    const exact = childPath(this.reachedBy(parentPath(path)), baseName(path));
    const twin = this.twinOf(exact);
    const reached = twin === undefined || this.removed.has(twin) ? exact : twin;
    this.reached.set(path, reached);
    return reached;
  }

  /** The path with each of its names as the disk spells it now. */
  asItIs(path: string): string {
    const known = this.present.get(path);
    if (known !== undefined) return known;
    const exact = childPath(this.asItIs(parentPath(path)), baseName(path));
    const present = this.twinOf(exact) ?? exact;
    this.present.set(path, present);
    return present;
  }

  private twinOf(path: string): string | undefined {
    try {
      return this.reader.twinOf(path);
    } catch (error) {
      if (!isDenied(error)) throw error;
      return undefined;
    }
  }
}
