/**
 * The spool: what hooks had to record while another process held the lock, in order. It is a folder that only its
 * owner can read, since nothing in it is redacted yet, and it exists only until all of it has been recorded.
 *
 *     1.json 2.json …   the entries
 *     progress          the entry that is being recorded, and the commits by which it takes effect
 *     the rest          the snapshots' objects and caches. See git/snapshot/aside.ts
 *
 * A lock of its own is held for the instant in which an entry is added, or the folder is taken away.
 */

import { accessSync, chmodSync, closeSync, constants, openSync, writeFileSync } from "node:fs";
import { listIfPresent, lstatIfPresent, makeFolders, readIfPresent } from "../../git/base/disk";
import { isAbsent } from "../../git/base/errors";
import * as is from "../../git/base/schema";
import { FORMAT, parseStored } from "../../git/base/stored-json";
import { platform } from "../../git/platform/current";
import { lockJob } from "../../git/repository/lock";
import type { Repository } from "../../git/repository/repository";
import { isShared, shareNewFiles } from "../../git/repository/shared-permissions";
import { unlessDamaged } from "../base/errors";
import { Owner } from "../base/processes";
import { Call } from "../model/calls";
import { Moment } from "./moment";

/** What the hooks of a conversation need to know of it, and history cannot tell them yet. */
const SpooledConversation = is.object({
  agent: is.string(),
  nativeId: is.string(),
  /** The worktrees in which it may have a turn running. */
  roots: is.array(is.string()),
  /** The session that it is recorded in, or that was waiting for it. Absent if it will get a new one. */
  session: is.optional(is.string()),
  owner: is.optional(Owner),
  log: is.optional(is.string()),
  openCalls: is.array(Call),
  /** The key of the worktree of its newest prompt, if one is in the spool. */
  promptedIn: is.optional(is.string()),
});
export type SpooledConversation = is.Infer<typeof SpooledConversation>;

const SpoolEntry = is.object({
  /** The worktree in which it happened. */
  worktree: is.object({ key: is.string(), root: is.string() }),
  /** What happened. Only `core/hooks/` knows its shape. */
  event: is.unknown(),
  moment: Moment,
  /** All that the spool holds up to here, so that a hook need only read the newest entry. */
  conversations: is.array(SpooledConversation),
});
export type SpoolEntry = is.Infer<typeof SpoolEntry>;

const Progress = is.object({ entry: is.number(), commits: is.array(is.string()) });
export type Progress = is.Infer<typeof Progress>;

/** In a shared repository each user has one, which that user's processes record. */
export function spoolFolder({ local, config }: Repository): string {
  return `${local.directory}/spool${isShared(config) ? `-${platform.userId()}` : ""}`;
}

/** One that this user cannot enter does not count. */
export function hasSpool(repository: Repository): boolean {
  const folder = spoolFolder(repository);
  if (!lstatIfPresent(folder)) return false;
  try {
    accessSync(folder, constants.R_OK | constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** The number of the newest entry, or 0. */
export function spoolLength(repository: Repository): number {
  return hasSpool(repository)
    ? listIfPresent(spoolFolder(repository)).filter((name) => /^\d+\.json$/.test(name)).length
    : 0;
}

export function readEntry(repository: Repository, number: number): SpoolEntry | undefined {
  const text = number > 0 ? readIfPresent(`${spoolFolder(repository)}/${number}.json`) : undefined;
  return text && parseStored(SpoolEntry, text, "A hook's event in the spool");
}

export function newestEntry(repository: Repository): SpoolEntry | undefined {
  return unlessDamaged(() => readEntry(repository, spoolLength(repository)));
}

export function spooledConversation(
  repository: Repository,
  agent: string,
  nativeId: string,
): SpooledConversation | undefined {
  return newestEntry(repository)?.conversations.find((it) => it.agent === agent && it.nativeId === nativeId);
}

function writeDurably(file: string, flags: "w" | "r+", value: unknown): void {
  const fd = openSync(file, flags, 0o600);
  try {
    writeFileSync(fd, JSON.stringify(value));
    platform.sync(fd);
  } finally {
    closeSync(fd);
  }
}

/** An entry in the making, with a folder for its scans. */
export class DraftEntry implements Disposable {
  readonly desk: string;
  /** How many entries the spool had before anything of this one was looked at. */
  readonly follows: number;
  private readonly file: string;

  constructor(private readonly repository: Repository) {
    const folder = spoolFolder(repository);
    this.desk = `${folder}/draft-${crypto.randomUUID()}`;
    this.file = `${this.desk}/entry`;
    using _alone = lockJob(repository, "spool");
    using _shared = shareNewFiles(repository.config);
    makeFolders(this.desk);
    chmodSync(folder, 0o700);
    // It is not kept open, which would stop Windows from taking the spool away.
    writeFileSync(this.file, "", { flag: "wx", mode: 0o600 });
    this.follows = spoolLength(repository);
  }

  /** The spool was recorded and taken away meanwhile, so history may have gone past this draft's moment. */
  isOrphaned(): boolean {
    return !lstatIfPresent(this.file);
  }

  /** False if it is orphaned, or if another entry came first, whose snapshot may be newer than this one's. */
  add(entry: SpoolEntry, added: () => void): boolean {
    try {
      writeDurably(this.file, "r+", { format: FORMAT, ...entry });
    } catch (error) {
      if (isAbsent(error)) return false;
      throw error;
    }
    using _alone = lockJob(this.repository, "spool");
    if (this.isOrphaned() || spoolLength(this.repository) !== this.follows) return false;
    platform.rename(this.file, `${spoolFolder(this.repository)}/${this.follows + 1}.json`);
    added();
    return true;
  }

  [Symbol.dispose](): void {
    platform.removeTree(this.desk);
  }
}

export function readProgress(repository: Repository): Progress {
  const text = readIfPresent(`${spoolFolder(repository)}/progress`);
  return text ? parseStored(Progress, text, "The spool's progress") : { entry: 1, commits: [] };
}

export function writeProgress(repository: Repository, progress: Progress): void {
  const file = `${spoolFolder(repository)}/progress`;
  writeDurably(`${file}.new`, "w", progress);
  platform.rename(`${file}.new`, file);
}

/** Takes the spool away, unless it has more than `recorded` entries. For the holder of the repository's lock. */
export function closeSpool(repository: Repository, recorded: number): boolean {
  {
    using _alone = lockJob(repository, "spool");
    if (spoolLength(repository) > recorded) return false;
    if (hasSpool(repository)) platform.rename(spoolFolder(repository), closedFolder(repository));
  }
  removeClosedSpool(repository);
  return true;
}

function closedFolder(repository: Repository): string {
  return `${spoolFolder(repository)}-closed`;
}

export function removeClosedSpool(repository: Repository): void {
  if (lstatIfPresent(closedFolder(repository))) platform.removeTree(closedFolder(repository));
}
