import { lstatIfPresent } from "../base/disk";
import type { Environment } from "../base/environment";
import { GitError } from "../base/errors";
import type { Location } from "../base/location";
import type { GitTarget } from "../base/system-git";
import type { HashName } from "../objects/object";
import { ObjectStore } from "../objects/store";
import { basename } from "../platform/paths";
import { BatchedRefs } from "../refs/batch";
import { FileRefs } from "../refs/files";
import { SplitRefs } from "../refs/split";
import type { RefStore } from "../refs/store";
import { SystemRefs } from "../refs/system";
import { GitConfig } from "./config";
import { LocalStore } from "./local-store";
import type { RepositoryLock } from "./lock";
import { shareNewFiles } from "./shared-permissions";

/** Extensions that change nothing we read or write, or that we handle. Git forbids touching any other repository. */
const KNOWN_EXTENSIONS = new Set([
  "noop",
  "noop-v1",
  "objectformat",
  "partialclone",
  "preciousobjects",
  "refstorage",
  "relativeworktrees",
  "submodulepathconfig",
  "worktreeconfig",
]);

export function hashNameOf(config: GitConfig): HashName {
  return config.get("extensions.objectformat") === "sha256" ? "sha256" : "sha1";
}

function unknownFeature(config: GitConfig): string | undefined {
  const version = Number(config.get("core.repositoryformatversion") ?? 0);
  if (version > 1) return `git's format ${version}`;
  const hash = config.get("extensions.objectformat") ?? "sha1";
  if (hash !== hashNameOf(config)) return `the hash ${hash}`;
  return version === 1 ? config.keys("extensions.").find((key) => !KNOWN_EXTENSIONS.has(key.slice(11))) : undefined;
}

/** Where `init --private` keeps a project's history: a bare repository with objects of its own. */
export function privateHistoryDir({ commonDir }: Location): string {
  return `${commonDir}/mendcode-private`;
}

interface History {
  target: GitTarget;
  objects: ObjectStore;
  refs: BatchedRefs;
}

/** One worktree, and the objects and refs behind it. */
export class Repository {
  readonly root: string;
  config: GitConfig;
  /** The objects that the user's git sees. They are `objects` too, unless the history is private. */
  readonly projectObjects: ObjectStore;
  readonly local: LocalStore;
  /** Caches and locks. Deleting this folder loses no history. */
  readonly cacheDir: string;
  /** Tells this worktree from its siblings, and stays the same when it is moved. */
  readonly worktreeKey: string;
  private opened: History;

  /** Only moving the history needs `fixedHistoryDir`, to open the place where it was or is going to be. */
  constructor(
    readonly location: Location,
    readonly env: Environment,
    private readonly fixedHistoryDir?: string,
  ) {
    const { root, gitDir, commonDir } = location;
    this.root = root;
    this.config = new GitConfig(location, env);
    const unknown = unknownFeature(this.config);
    if (unknown) {
      throw new GitError(
        "unsupported",
        `This repository uses ${unknown}, which mendcode does not know.`,
        "Upgrade mendcode.",
      );
    }
    this.projectObjects = new ObjectStore(`${commonDir}/objects`, hashNameOf(this.config), this.share);
    this.local = new LocalStore(this);
    this.opened = this.openHistory(this.findHistory());
    this.cacheDir = `${commonDir}/mendcode`;
    this.worktreeKey = gitDir === commonDir ? "main" : `linked-${Buffer.from(basename(gitDir)).toHex()}`;
  }

  /** What is written goes to the history's objects. The project's can be read here too. */
  get objects(): ObjectStore {
    return this.opened.objects;
  }

  get refs(): BatchedRefs {
    return this.opened.refs;
  }

  /** Where to run git for our own refs and objects. For the user's, run it on the repository itself. */
  get history(): GitTarget {
    return this.opened.target;
  }

  /** The git directory that holds our refs and objects. */
  get historyDir(): string {
    return this.history.location.commonDir;
  }

  get hasPrivateHistory(): boolean {
    return this.historyDir !== this.location.commonDir;
  }

  /** Forgets what git may have changed while this process waited, or ran a turn's command. */
  refresh(): void {
    this.config = new GitConfig(this.location, this.env);
    const historyDir = this.findHistory();
    if (historyDir !== this.historyDir) this.opened = this.openHistory(historyDir);
    this.projectObjects.rescan();
    this.objects.rescan();
    this.local.objects.rescan();
    this.local.protectedObjects.rescan();
  }

  /** Moves a ref if it still holds `expected`, after every object written so far is safely on disk. */
  moveRef(lock: RepositoryLock, name: string, id: string, expected: string | undefined): void {
    lock.assertHeld();
    this.refs.update({ name, id, expected });
  }

  /** Sets a ref whatever it holds. With no id, removes it. */
  replaceRef(lock: RepositoryLock, name: string, id: string | undefined): void {
    const old = this.refs.read(name);
    if (!id) this.removeRefs(lock, [name]);
    else if (id !== old) this.moveRef(lock, name, id, old);
  }

  removeRefs(lock: RepositoryLock, names: readonly string[]): void {
    lock.assertHeld();
    this.refs.remove(names);
  }

  private readonly share = (): Disposable | undefined => shareNewFiles(this.config);

  private findHistory(): string {
    const gitDir = privateHistoryDir(this.location);
    return this.fixedHistoryDir ?? (lstatIfPresent(gitDir) ? gitDir : this.location.commonDir);
  }

  private openHistory(gitDir: string): History {
    const { location, env, projectObjects, share } = this;
    const inFiles = (this.config.get("extensions.refstorage") ?? "files") === "files";
    const projectRefs = inFiles ? new FileRefs(location, share) : new SystemRefs(this, share);
    const batched = (refs: RefStore, objects: ObjectStore) =>
      new BatchedRefs(refs, () => {
        objects.flush();
        this.local.objects.flush();
      });
    if (gitDir === location.commonDir)
      return { target: { location, env }, objects: projectObjects, refs: batched(projectRefs, projectObjects) };
    const bare = { root: location.root, gitDir, commonDir: gitDir, isPrivate: true };
    const objects = new ObjectStore(`${gitDir}/objects`, projectObjects.hashName, share);
    objects.borrowFrom(projectObjects);
    const refs = batched(new SplitRefs(projectRefs, new FileRefs(bare, share)), objects);
    return { target: { location: bare, env, project: location.commonDir }, objects, refs };
  }
}
