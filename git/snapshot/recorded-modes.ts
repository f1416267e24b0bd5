/**
 * Some disks have no run bits, or no links, and git then checks a link out as a plain file that holds its target. A
 * snapshot takes what such a disk cannot tell from git's index, as git does. So history is the same on every system.
 */
import { constants } from "node:fs";
import { parentPath } from "../base/paths";
import { GitConfig } from "../repository/config";
import { repositoryAt } from "../repository/discovery";
import type { Repository } from "../repository/repository";
import { type DiskTraits, gitMakesLinks } from "./disk-traits";
import { isLink, OWNER_RUNS } from "./folder";
import { Scope } from "./scope";
import type { SnapshotEntry } from "./view";

const { S_IFMT, S_IFREG, S_IFDIR, S_IFLNK } = constants;
const OWNER_WRITES = 0o200;

/** How far a worktree can be believed. */
export interface ModeRules {
  keeps: DiskTraits["keeps"];
  /** A plain file stands for a link, if git tracks one at its path. */
  hasStandIns: boolean;
}

/** Undefined where the disk tells all. */
export function modeRulesOf({ keeps, makesLinks }: DiskTraits, config: GitConfig): ModeRules | undefined {
  const hasStandIns = !makesLinks || !gitMakesLinks(config);
  return keeps === "modes" && !hasStandIns ? undefined : { keeps, hasStandIns };
}

/** The mode, with its type, that a snapshot records for one that `lstat` gives. `tracked` is the one in git's index. */
export function recordedMode({ keeps, hasStandIns }: ModeRules, found: number, tracked: number | undefined): number {
  const type = found & S_IFMT;
  // A link has no permissions, so a file that is private or executable is recorded as the file that it is.
  const isPlain = type === S_IFREG && (keeps !== "modes" || (found & 0o755) === 0o644);
  if (isPlain && hasStandIns && isLink(tracked ?? 0)) return S_IFLNK | 0o777;
  if (keeps === "modes" || type === S_IFLNK) return found;
  if (type === S_IFDIR) return S_IFDIR | 0o755;
  const mode = (tracked ?? 0) & OWNER_RUNS ? 0o755 : 0o644;
  return type | (keeps === "read_only" && !(found & OWNER_WRITES) ? mode & 0o555 : mode);
}

const TYPE_BITS = { file: S_IFREG, folder: S_IFDIR, link: S_IFLNK };

/** The same for single paths of a worktree, outside a scan. */
export class RecordedModes {
  private readonly rules: ModeRules | undefined;
  private readonly scopes = new Map<string, Scope | undefined>();

  constructor(
    private readonly repository: Repository,
    private readonly root: string,
    private readonly disk: DiskTraits,
  ) {
    this.rules = modeRulesOf(disk, repository.config);
  }

  /** What a snapshot would record once an entry from anywhere had been written here. */
  fitted(path: string, entry: SnapshotEntry): SnapshotEntry {
    if (!this.rules) return entry;
    const becomesFile = entry.type === "link" && !this.disk.makesLinks;
    const written: SnapshotEntry = becomesFile ? { type: "file", id: entry.id, mode: 0o644 } : entry;
    const tracked = written.type === "file" ? this.trackedMode(path) : undefined;
    const mode = recordedMode(this.rules, TYPE_BITS[written.type] | written.mode, tracked);
    return isLink(mode) ? { type: "link", id: entry.id, mode: 0 } : { ...written, mode: mode & ~S_IFMT };
  }

  /** Whether git would check out a link at this path as a plain file. */
  takesStandIn(path: string): boolean {
    return this.rules?.hasStandIns === true && isLink(this.trackedMode(path) ?? 0);
  }

  private trackedMode(path: string): number | undefined {
    return this.scopeOf(parentPath(path))?.trackedMode(path);
  }

  private scopeOf(folder: string): Scope | undefined {
    if (!this.scopes.has(folder)) {
      const found = repositoryAt(folder ? `${this.root}/${folder}` : this.root);
      const outer = folder ? this.scopeOf(parentPath(folder)) : undefined;
      this.scopes.set(folder, found ? new Scope(found, new GitConfig(found, this.repository.env), folder) : outer);
    }
    return this.scopes.get(folder);
  }
}
