import { constants } from "node:fs";
import { childPath } from "../base/paths";
import { EXECUTABLE, FILE, LINK } from "../objects/tree";
import { type DefaultModes, emptyMeta, type SkipReason, type SnapshotMeta } from "./snapshot";
import { modeOf, type Stamp } from "./stamp";

/** A file or link whose stat data is checked at every scan. It has either a blob id or a reason for being skipped. */
export interface WatchedFile {
  stamp: Stamp;
  id?: string;
  skip?: SkipReason;
}

export interface Subfolder {
  name: string;
  /** Absent when nothing below it is captured. */
  tree?: string;
  /** Ignored, and entered only for what is tracked or included inside it. */
  ignored: boolean;
}

/** A repository's excludes and index, reduced to what the next scan needs to notice that they have changed. */
export interface ScopeFingerprint {
  rules: string;
  indexStamp: string;
  tracked: string;
  sparse: string[];
  /** The blob of each `.gitignore` that a sparse checkout leaves out, whose rules apply all the same. */
  absentRules: Record<string, string>;
}

/** All that one scan learnt about one folder. */
export interface Folder {
  path: string;
  stamp: Stamp;
  files: Map<string, WatchedFile>;
  subfolders: Subfolder[];
  /** Entries left out for their name or type, which only a new listing can change. */
  skipped: { name: string; reason: SkipReason; isFolder: boolean }[];
  tree?: string;
  /** A hash of the folder's `.gitignore`. */
  rules?: string;
  /** For some entry, being captured depended on whether git tracks it. */
  usesIndex: boolean;
  /** Present at the root of the worktree and of each nested repository. */
  scope?: ScopeFingerprint;
  /** The folder was not entered at all. */
  skip?: SkipReason;
}

/** `node:fs` has no such constant on Windows. */
export const OWNER_RUNS = 0o100;

export function isLink(mode: number): boolean {
  return (mode & constants.S_IFMT) === constants.S_IFLNK;
}

export function treeMode(mode: number): string {
  if (isLink(mode)) return LINK;
  return mode & OWNER_RUNS ? EXECUTABLE : FILE;
}

/** Undefined for a link, which has no permissions. */
export function kindOfMode(mode: number): keyof DefaultModes | undefined {
  if (isLink(mode)) return undefined;
  if ((mode & constants.S_IFMT) === constants.S_IFDIR) return "folder";
  return mode & OWNER_RUNS ? "executable" : "file";
}

/** This folder's part of `meta/`. Undefined if its git tree describes it fully. */
export function metaOf(folder: Folder, defaults: DefaultModes): SnapshotMeta | undefined {
  const { path } = folder;
  const meta = emptyMeta();
  if (folder.skip) meta.uncaptured.push({ path, reason: folder.skip });
  else if (path && !folder.tree) meta.emptyFolders.push(path);
  if (path && folder.scope) meta.repositories.push(path);
  for (const name of folder.scope?.sparse ?? [])
    meta.uncaptured.push({ path: childPath(path, name), reason: "sparse" });
  for (const { name, reason } of folder.skipped) meta.uncaptured.push({ path: childPath(path, name), reason });
  for (const [name, { skip }] of folder.files)
    if (skip) meta.uncaptured.push({ path: childPath(path, name), reason: skip });
  const usualBits = constants.S_IFREG | Number.parseInt(defaults.file, 8);
  const addPermissions = (name: string, stamp: Stamp) => {
    const bits = modeOf(stamp);
    if (bits === usualBits) return;
    const kind = kindOfMode(bits);
    const mode = (bits & 0o7777).toString(8);
    if (kind && mode !== defaults[kind]) meta.permissions.push({ path: name ? childPath(path, name) : path, mode });
  };
  if (path && !folder.skip) addPermissions("", folder.stamp);
  for (const [name, { id, stamp }] of folder.files) if (id) addPermissions(name, stamp);
  return Object.values(meta).some((list) => list.length > 0) ? meta : undefined;
}
