import { readdirSync } from "node:fs";
import { answersToOtherSpelling, foldedName } from "../base/name-folding";
import { baseName, fromByteString, onDisk, parentPath } from "../base/paths";

/** A folder's names, by their folded form. Only a disk that keeps spellings apart has several for one. */
type Listing = Map<string, string[]>;

/** How a worktree's folders spell their names. A folder is listed only if it may fold them, and then once. */
export class Spellings {
  private readonly listings = new Map<string, Listing>();

  constructor(private readonly root: string) {}

  /** The name that the folder lists for a path that exists. */
  listedName(path: string): string {
    const name = baseName(path);
    if (!answersToOtherSpelling(this.root, path)) return name;
    const folder = parentPath(path);
    const names = this.listings.get(folder)?.get(foldedName(name)) ?? this.list(folder).get(foldedName(name)) ?? [];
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
    const listing = Map.groupBy(readdirSync(onDisk(this.root, folder), "latin1").map(fromByteString), foldedName);
    this.listings.set(folder, listing);
    return listing;
  }
}
