/**
 * Some disks take `Readme` and `README` for one name, or a composed `é` and a decomposed one. That can differ from one
 * folder to the next, and git's `core.ignoreCase` may be wrong. So the disk is asked, with names that are there already.
 */
import { lstatSync } from "node:fs";
import { listIfPresent } from "./disk";
import { errno } from "./errors";
import { baseName, childPath, onDisk, parentPath } from "./paths";

/** Equal for all the names that some disk takes for one. */
export function foldedName(name: string): string {
  return name.normalize("NFD").toUpperCase().toLowerCase();
}

/** With one letter in its other case. Not every disk knows that `ß` is `SS`, so such a letter is passed over. */
function inOtherCase(name: string): string {
  const flip = (letter: string) => (letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase());
  const isSimple = (letter: string) => flip(letter) !== letter && flip(flip(letter)) === letter;
  const letter = /[a-z]/i.exec(name)?.[0] ?? [...name].find(isSimple);
  return letter ? name.replace(letter, flip) : name;
}

export function otherSpellings(name: string): string[] {
  return [inOtherCase(name), name.normalize("NFC"), name.normalize("NFD")].filter((other) => other !== name);
}

function exists(root: string, path: string): boolean {
  try {
    return lstatSync(onDisk(root, path), { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    if (!errno(error)) throw error;
    return false;
  }
}

/** For a path that exists. False proves that its folder lists it under this very name. */
export function answersToOtherSpelling(root: string, path: string): boolean {
  return otherSpellings(baseName(path)).some((other) => exists(root, childPath(parentPath(path), other)));
}

/** Whether the top folder of a worktree folds case. */
export function foldsCase(folder: string): boolean {
  const names = exists(folder, ".git") ? [".git"] : listIfPresent(folder);
  const name = names.find((name) => inOtherCase(name) !== name && !names.includes(inOtherCase(name)));
  return name !== undefined && exists(folder, inOtherCase(name));
}
