import { damaged } from "../base/errors";
import { compareText, fromByteString, toByteString } from "../base/paths";
import type { ObjectStore } from "./store";

export const FILE = "100644";
export const EXECUTABLE = "100755";
export const LINK = "120000";
export const FOLDER = "40000";
/** Only in the user's own trees. */
export const SUBMODULE = "160000";

export interface TreeEntry {
  mode: string;
  id: string;
}

export type Tree = Map<string, TreeEntry>;

export function blobEntry(id: string): TreeEntry {
  return { mode: FILE, id };
}

export function emptyTreeId(objects: ObjectStore): string {
  return objects.hash("tree", Buffer.alloc(0));
}

export function folderEntry(id: string): TreeEntry {
  return { mode: FOLDER, id };
}

/** Our own codec, because isomorphic-git's alters names that are not UTF-8 and knows only SHA-1. */
export function readTree(objects: ObjectStore, id: string): Tree {
  const data = objects.read(id, "tree");
  const text = data.toString("latin1");
  const tree: Tree = new Map();
  for (let at = 0; at < data.length; ) {
    const space = text.indexOf(" ", at);
    const end = text.indexOf("\0", space);
    const next = end + 1 + objects.hashBytes;
    if (space < 0 || end < 0 || next > data.length) throw damaged(`The git tree ${id} is malformed.`);
    const name = fromByteString(text.slice(space + 1, end));
    if (tree.has(name)) throw damaged(`The git tree ${id} has two entries of one name.`);
    tree.set(name, { mode: text.slice(at, space), id: data.toString("hex", end + 1, next) });
    at = next;
  }
  return tree;
}

export function writeTree(objects: ObjectStore, entries: Iterable<readonly [string, TreeEntry]>): string {
  let size = 0;
  const rows = Array.from(entries, ([name, { mode, id }]) => {
    objects.keep(id);
    const bytes = toByteString(name);
    const head = `${mode} ${bytes}\0`;
    size += head.length + objects.hashBytes;
    return { order: mode === FOLDER ? `${bytes}/` : bytes, head, id };
  });
  const data = Buffer.alloc(size);
  let at = 0;
  for (const { head, id } of rows.sort((a, b) => compareText(a.order, b.order))) {
    at += data.write(head, at, "latin1");
    at += data.write(id, at, "hex");
  }
  return objects.write("tree", data);
}

/** Looks up paths below a tree, reading each subtree once. */
export class TreeReader {
  private readonly trees = new Map<string, Tree>();

  constructor(private readonly objects: ObjectStore) {}

  list(id: string): Tree {
    let tree = this.trees.get(id);
    if (!tree) {
      tree = readTree(this.objects, id);
      this.trees.set(id, tree);
    }
    return tree;
  }

  find(root: string, path: string): TreeEntry | undefined {
    let entry: TreeEntry | undefined = folderEntry(root);
    for (const name of path ? path.split("/") : []) {
      entry = entry?.mode === FOLDER ? this.list(entry.id).get(name) : undefined;
    }
    return entry;
  }
}

/** The tree with the given paths set, or removed where the entry is undefined. Folders left empty go too. */
export function editTree(
  objects: ObjectStore,
  root: string | undefined,
  edits: Iterable<readonly [string, TreeEntry | undefined]>,
): string {
  const tree: Tree = root ? readTree(objects, root) : new Map();
  const below = new Map<string, [string, TreeEntry | undefined][]>();
  for (const [path, entry] of edits) {
    const slash = path.indexOf("/");
    if (slash >= 0) {
      const name = path.slice(0, slash);
      if (!below.has(name)) below.set(name, []);
      below.get(name)?.push([path.slice(slash + 1), entry]);
    } else if (entry) tree.set(path, entry);
    else tree.delete(path);
  }
  const empty = emptyTreeId(objects);
  for (const [name, nested] of below) {
    const old = tree.get(name);
    const id = editTree(objects, old?.mode === FOLDER ? old.id : undefined, nested);
    if (id !== empty) tree.set(name, folderEntry(id));
    else if (old?.mode === FOLDER) tree.delete(name);
  }
  return writeTree(objects, tree);
}
