import { constants } from "node:fs";
import { childPath } from "../base/paths";
import { EXECUTABLE, FILE, LINK } from "../objects/tree";
import { type DefaultModes, emptyMeta, type SkipReason, type SnapshotMeta } from "./snapshot";
import type { Stamp } from "./stamp";

/** A file or link whose stat data is checked at every scan. It has an id or a reason for having none. */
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

/** What decides which paths count in a repository, reduced to what is needed to notice a change. */
export interface ScopeState {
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
  /** Some entry's fate depended on whether it is tracked. */
  usesIndex: boolean;
  /** Present at the root of the worktree and of each nested repository. */
  scope?: ScopeState;
  /** The folder was not entered at all. */
  skip?: SkipReason;
}

export function isLink(mode: number): boolean {
  return (mode & constants.S_IFMT) === constants.S_IFLNK;
}

export function treeMode(mode: number): string {
  return isLink(mode) ? LINK : mode & constants.S_IXUSR ? EXECUTABLE : FILE;
}

/** Undefined for a link, which has no permissions. */
export function kindOfMode(mode: number): keyof DefaultModes | undefined {
  if (isLink(mode)) return undefined;
  if ((mode & constants.S_IFMT) === constants.S_IFDIR) return "folder";
  return mode & constants.S_IXUSR ? "executable" : "file";
}

/** This folder's share of `meta/`, or undefined if a git tree says it all. */
export function notesOf(folder: Folder, defaults: DefaultModes): SnapshotMeta | undefined {
  const { path } = folder;
  const notes = emptyMeta();
  if (folder.skip) notes.uncaptured.push({ path, reason: folder.skip });
  else if (path && !folder.tree) notes.emptyFolders.push(path);
  if (path && folder.scope) notes.repositories.push(path);
  for (const name of folder.scope?.sparse ?? [])
    notes.uncaptured.push({ path: childPath(path, name), reason: "sparse" });
  for (const { name, reason } of folder.skipped) notes.uncaptured.push({ path: childPath(path, name), reason });
  for (const [name, { skip }] of folder.files)
    if (skip) notes.uncaptured.push({ path: childPath(path, name), reason: skip });
  const usualBits = constants.S_IFREG | Number.parseInt(defaults.file, 8);
  const notePermissions = (name: string, { mode: bits }: Stamp) => {
    if (bits === usualBits) return;
    const kind = kindOfMode(bits);
    const mode = (bits & 0o7777).toString(8);
    if (kind && mode !== defaults[kind]) notes.permissions.push({ path: name ? childPath(path, name) : path, mode });
  };
  if (path && !folder.skip) notePermissions("", folder.stamp);
  for (const [name, { id, stamp }] of folder.files) if (id) notePermissions(name, stamp);
  return Object.values(notes).some((list) => list.length > 0) ? notes : undefined;
}
