/** Reads the local state that format 1 kept as refs, and decides what of it the local store is to hold. */

import { lstatIfPresent, resolveLinks } from "../../git/base/disk";
import * as is from "../../git/base/schema";
import { parseStored } from "../../git/base/stored-json";
import { readCommit } from "../../git/objects/commit";
import { repositoryAt } from "../../git/repository/discovery";
import type { Repository } from "../../git/repository/repository";
import { unlessDamaged } from "../base/errors";
import { decodeMessage } from "./commit-format";
import { findRestoreLog } from "./restore-log-rewrite";
import { FORMAT_1_LOCAL, type Unmigrated } from "./unmigrated";
import { identityOf } from "./worktree-identity";

/** The file of state that lists the refs which have been taken in and not yet removed, each with the id that it held. */
export const TAKEN = "migration/taken";

const STATE_FOLDERS = new Set(
  "acp agents conversations deleted drafts fetched grants queues sessions worktrees".split(" "),
);

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Lists are joined without repeats, objects field by field, and anything else is the newer one's. */
function joined(older: unknown, newer: unknown): unknown {
  if (Array.isArray(older) && Array.isArray(newer))
    return [...new Map([...older, ...newer].map((item) => [identify(item), item])).values()];
  if (!is.isFields(older) || !is.isFields(newer)) return newer ?? older;
  return Object.fromEntries(Object.keys({ ...older, ...newer }).map((key) => [key, joined(older[key], newer[key])]));
}

/** Prompts and receipts have an id, and a session has one latest conversation for each agent. */
function identify(item: unknown): string {
  return JSON.stringify(is.isFields(item) ? (item.id ?? item.agent ?? item) : item);
}

/**
 * The released mendcode cannot see the local store. Run after a migration, it starts each piece of state afresh, so
 * what it wrote is added to what the store has, and replaces only what describes a single thing.
 */
export function mergeState(folder: string, stored: unknown, written: unknown): unknown {
  if (stored === undefined || ["sessions", "agents", "acp"].includes(folder)) return written;
  if (folder === "drafts") return is.isFields(written) && written.text !== undefined ? written : stored;
  const both = joined(stored, written);
  if (folder !== "queues" || !is.isFields(both)) return both;
  const sent = new Set(listOf(both.receipts).map(identify));
  return { ...both, entries: listOf(both.entries).filter((entry) => !sent.has(identify(entry))) };
}

/**
 * State that `git clone --mirror` or a fetch of all refs brought from another repository only fills gaps. It grants no
 * access here, and its queues are held.
 */
export function mergeForeignState(folder: string, stored: unknown, written: unknown): unknown {
  if (stored !== undefined || folder === "grants") return stored;
  if (folder !== "queues" || !is.isFields(written)) return written;
  return { ...written, runner: undefined, mark: undefined, stop: undefined };
}

function parsed(text: string | undefined): unknown {
  return text === undefined ? undefined : unlessDamaged(() => parseStored(is.unknown(), text, "Local state"));
}

/** Undefined for what is damaged, which counted as unset in format 1 too. */
function valueIn({ objects }: Repository, commit: string | undefined): unknown {
  const message = commit ? unlessDamaged(() => decodeMessage(readCommit(objects, commit).message)) : undefined;
  if (message?.type === "tombstone") return { conversations: message.conversationKeys };
  return message?.type === "local" ? parsed(message.json) : undefined;
}

/** Whether sessions that were recorded in these folders were recorded in some other repository. */
function isForeign({ location, root, cacheDir }: Repository, folders: ReadonlySet<unknown>): boolean {
  const commonDir = resolveLinks(location.commonDir);
  const isOurs = (folder: unknown) => folder === root || repositoryAt(String(folder))?.commonDir === commonDir;
  // A project that was moved names no folder of its own either. But it has format 1's cache, which no clone copies.
  const onlyFormat1RanHere = lstatIfPresent(`${cacheDir}/stat`) !== undefined && !identityOf(location);
  return folders.size > 0 && !onlyFormat1RanHere && !folders.values().some(isOurs);
}

export interface Format1State extends Omit<Unmigrated, "migrate"> {
  /** All of the refs, and whether any of them is still to be taken in. */
  refs: Map<string, string | undefined>;
  hasNews: boolean;
  isForeign: boolean;
}

export function readFormat1State(repository: Repository): Format1State {
  const { objects, local } = repository;
  const refs = repository.refs.list(FORMAT_1_LOCAL);
  const taken = parsed(local.read(TAKEN));
  const fresh = new Map(
    [...refs]
      .filter(([ref, id = ""]) => !is.isFields(taken) || taken[ref] !== id)
      .map(([ref, id]) => [ref.slice(FORMAT_1_LOCAL.length), id]),
  );
  const pieces = [...fresh].flatMap(([name, id]) => {
    const folder = /^([a-z]+)\/[\w-]+$/.exec(name)?.[1];
    const value = folder && STATE_FOLDERS.has(folder) ? valueIn(repository, id) : undefined;
    return folder && value !== undefined ? [{ name, folder, value }] : [];
  });
  const homes = pieces.flatMap(({ folder, value }) =>
    folder === "sessions" && is.isFields(value) ? [value.directory] : [],
  );
  const foreign = isForeign(repository, new Set(homes));
  const state = new Map<string, string>();
  for (const { name, folder, value } of pieces) {
    const merged = (foreign ? mergeForeignState : mergeState)(folder, parsed(local.read(name)), value);
    if (merged !== undefined) state.set(name, JSON.stringify(merged));
  }
  const tip = fresh.get("restores");
  const isLost = fresh.has("restores") && !(tip && objects.find(tip));
  return { refs, hasNews: fresh.size > 0, isForeign: foreign, state, restores: isLost ? findRestoreLog(objects) : tip };
}
