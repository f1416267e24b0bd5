import { basename } from "node:path";
import type { Environment } from "../base/environment";
import { GitError } from "../base/errors";
import type { Location } from "../base/location";
import type { HashName } from "../objects/object";
import { ObjectStore } from "../objects/store";
import { BatchedRefs } from "../refs/batch";
import { FileRefs } from "../refs/files";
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

/** One worktree, and the objects and refs behind it. */
export class Repository {
  readonly root: string;
  config: GitConfig;
  readonly objects: ObjectStore;
  readonly refs: BatchedRefs;
  readonly local: LocalStore;
  /** Caches and locks. Deleting this folder loses no history. */
  readonly cacheDir: string;
  /** Tells this worktree from its siblings, and stays the same when it is moved. */
  readonly worktreeKey: string;

  constructor(
    readonly location: Location,
    readonly env: Environment,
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
    const share = () => shareNewFiles(this.config);
    this.objects = new ObjectStore(`${commonDir}/objects`, hashNameOf(this.config), share);
    const inFiles = (this.config.get("extensions.refstorage") ?? "files") === "files";
    const store = inFiles ? new FileRefs(location, share) : new SystemRefs(this, share);
    this.local = new LocalStore(this);
    this.refs = new BatchedRefs(store, () => {
      this.objects.flush();
      this.local.objects.flush();
    });
    this.cacheDir = `${commonDir}/mendcode`;
    this.worktreeKey = gitDir === commonDir ? "main" : `linked-${Buffer.from(basename(gitDir)).toHex()}`;
  }

  /** Forgets what git may have changed while this process waited, or ran a turn's command. */
  refresh(): void {
    this.config = new GitConfig(this.location, this.env);
    this.objects.rescan();
    this.local.objects.rescan();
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
}
