import { namesIn } from "../base/disk";
import { answersToOtherSpelling, foldedName } from "../base/name-folding";
import { baseName, onDisk, parentPath } from "../base/paths";

/** A folder's names, by their folded form. Only a disk that keeps spellings apart has several for one. */
type Listing = Map<string, string[]>;

/** Windows and FAT disks give a long name a second one, such as `SECRET~1.TXT`, which no listing shows. */
const SHORT_NAME = /^(?=[^.]*~)[^.]{1,8}(?:\.[^.]{1,3})?$/;

/** How a worktree's folders spell their names. A folder is listed only if it may fold them, and then once. */
export class Spellings {
  private readonly listings = new Map<string, Listing>();

  constructor(private readonly root: string) {}

  /** The name that the folder lists for a path that exists. Undefined if the path is only a short name. */
  listedName(path: string): string | undefined {
    const name = baseName(path);
    if (!answersToOtherSpelling(this.root, path) && !SHORT_NAME.test(name)) return name;
    const folder = parentPath(path);
    const names = this.listings.get(folder)?.get(foldedName(name)) ?? this.list(folder).get(foldedName(name)) ?? [];
    if (names.length === 0 && SHORT_NAME.test(name)) return undefined;
    return names.includes(name) ? name : (names[0] ?? name);
  }

  /** Call it once a path has been made, replaced or removed. */
  note(path: string, exists: boolean): void {
    const name = baseName(path);
    const listing = this.listings.get(parentPath(path));
    const others = listing?.get(foldedName(name))?.filter((other) => other !== name) ?? [];
    if (exists || others.length > 0) listing?.set(foldedName(name), exists ? [...others, name] : others);
    else listing?.delete(foldedName(name));
    this.listings.delete(path);
  }

  private list(folder: string): Listing {
    const listing = Map.groupBy(namesIn(onDisk(this.root, folder)), foldedName);
    this.listings.set(folder, listing);
    return listing;
  }
}
