import { damaged } from "../base/errors";
import { childPath, isReservedName, lineage, parentPath } from "../base/paths";
import type { ObjectStore } from "../objects/store";
import { EXECUTABLE, FILE, FOLDER, LINK, readTree, type Tree, TreeReader } from "../objects/tree";
import { leavesWorktree, unsafePath } from "../restore/safe-paths";
import type { Snapshot } from "../snapshot/snapshot";
import { readMeta } from "../snapshot/view";

/** No system takes a longer path, and the walks over a tree recurse. */
const MAX_PATH_LENGTH = 4096;
const SET_USER_ID = 0o4000;

/** Checks trees that someone else wrote. What several of them share is read once. */
export class TreeCheck {
  private readonly pathCounts = new Map<string, number>();
  private readonly blobs = new Set<string>();
  private readonly emptyFoldersByMeta = new Map<string, string[]>();

  constructor(
    private readonly objects: ObjectStore,
    private readonly maxPaths: number,
  ) {}

  /** Checks that every object below the tree is present and every name is safe to write. Returns its file count. */
  tree(id: string, folder = ""): number {
    const count = this.pathCounts.get(id) ?? this.entries(readTree(this.objects, id), folder);
    this.pathCounts.set(id, count);
    return count;
  }

  /** The same for some of a tree's entries. */
  entries(tree: Tree, folder = ""): number {
    let count = 0;
    for (const [name, entry] of tree) {
      const path = childPath(folder, name);
      if (isReservedName(name) || path.length > MAX_PATH_LENGTH) throw unsafePath(path);
      if (entry.mode === FOLDER) count += this.tree(entry.id, path) || 1;
      else if (![FILE, EXECUTABLE, LINK].includes(entry.mode)) throw unsafePath(path);
      else {
        if (!this.blobs.has(entry.id)) this.objects.read(entry.id, "blob");
        this.blobs.add(entry.id);
        count++;
      }
    }
    // A few small trees that name each other over and over can stand for billions of files.
    if (count > this.maxPaths) throw damaged(`A snapshot holds more than ${this.maxPaths} paths (limits.paths).`);
    return count;
  }

  /** Checks a snapshot's files, and the paths that its `meta/` names. */
  snapshot({ files, meta }: Snapshot): void {
    this.tree(files);
    const trees = new TreeReader(this.objects);
    const isLeaf = (path: string) => (trees.find(files, path)?.mode ?? FOLDER) !== FOLDER;
    for (const path of this.foldersIn(meta)) if (lineage(parentPath(path)).some(isLeaf)) throw unsafePath(path);
  }

  private foldersIn(meta: string): string[] {
    const known = this.emptyFoldersByMeta.get(meta);
    if (known) return known;
    const { defaults, emptyFolders, permissions } = readMeta(this.objects, meta);
    const unsafe = [...emptyFolders, ...permissions.map(({ path }) => path)].find(leavesWorktree);
    if (unsafe !== undefined) throw unsafePath(unsafe);
    const modes = [...Object.values(defaults), ...permissions.map(({ mode }) => mode)];
    if (modes.some((mode) => Number.parseInt(mode, 8) & SET_USER_ID))
      throw damaged("A snapshot holds a set-user-ID file, which would run with your rights.");
    this.emptyFoldersByMeta.set(meta, emptyFolders);
    return emptyFolders;
  }
}
