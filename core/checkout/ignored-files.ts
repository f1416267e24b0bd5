/** Copies what snapshots leave out, and a project needs in order to run, into a new checkout. */

import { readIfReadable } from "../../git/base/disk";
import { baseName, isWithin, onDisk, parentPath } from "../../git/base/paths";
import { type Copies, type CopyJob, copyUncaptured } from "../../git/copy/copy";
import type { CopyPolicy } from "../../git/copy/selection";
import type { Entry } from "../../git/copy/survey";
import { relative } from "../../git/platform/paths";
import type { EntryKind } from "../../git/snapshot/policy";
import { CaptureRules } from "../../git/snapshot/would-capture";
import { agentsState } from "../agents/registry";
import type { Shell } from "../base/shell";
import { snapshotPolicy } from "../config/load";
import { CREDENTIAL_FILES, IGNORED_SECRET_FILES } from "../secrets/credential-files";
import { settingsToCarry } from "../setup/carry-settings";
import { setupFiles } from "../setup/install";
import { noteProvided } from "../store/fork-worktree";
import type { Workspace } from "../store/workspace";
import type { CheckoutPlan, CopyChoice } from "./plan";

/** The conversations and caches of agents that mendcode has no adapter for. */
const OTHER_AGENTS_STATE = [".aider.*.history*", ".aider.input.history", ".aider.tags.cache*", ".specstory/"];

const NO_COPIES: Copies = { paths: [], bytes: 0, areCloned: false, left: [] };

/** The files in which `init` has put our hooks, from the worktree's root. */
export async function hookFilesOf(workspace: Workspace): Promise<Set<string>> {
  const { root } = workspace.repository;
  const inside = [...(await setupFiles(workspace))].filter((file) => isWithin(file, root));
  return new Set(inside.map((file) => relative(root, file)));
}

function policyOf(source: Workspace, { list, withholdsCredentials }: CopyChoice, hookFiles: Set<string>): CopyPolicy {
  const { location } = source.repository;
  return {
    list: list?.patterns,
    agentState: [...agentsState().map((path) => `/${path}`), ...OTHER_AGENTS_STATE],
    credentials: withholdsCredentials ? [...CREDENTIAL_FILES, ...IGNORED_SECRET_FILES] : [],
    // Hooks are installed anew. A file that also holds the user's rules is copied first, and so is one that they list.
    writtenLater: list ? new Set() : hookFiles.difference(new Set(settingsToCarry(location))),
    maxBytes: source.config.worktree.copyLimit,
  };
}

/** A folder that has its own ignored `.gitignore`, as `.husky/_` has, is named in place of all that it holds. */
function shortened(paths: readonly string[]): string[] {
  const folders = new Set(paths.filter((path) => baseName(path) === ".gitignore").map(parentPath));
  folders.delete("");
  return [...new Set(paths.map((path) => (folders.has(parentPath(path)) ? parentPath(path) : path)))];
}

type Destination = Pick<CopyJob, "to" | "capturedOf" | "beforePlacing">;

export async function copyIgnoredFiles(plan: CheckoutPlan, shell: Shell, destination: Destination): Promise<Copies> {
  const { source, copy } = plan;
  if (!copy) return NO_COPIES;
  const hookFiles = await hookFilesOf(source);
  const copies = await copyUncaptured({
    ...destination,
    from: source.repository.root,
    paths: copy.paths,
    policy: policyOf(source, copy, hookFiles),
    progress(done, total) {
      shell.requireUninterrupted();
      plan.progress?.(done, total);
    },
  });
  const isUsers = (path: string) => !hookFiles.has(path) && `${source.repository.root}/${path}` !== destination.to;
  const left = copies.left.filter(({ path }) => isUsers(path));
  const result = { ...copies, paths: shortened(copies.paths.filter(isUsers)), left };
  plan.onCopied?.(result, copy);
  return result;
}

function kindOf({ stat }: Entry): EntryKind {
  if (stat.isDirectory()) return "folder";
  return stat.isSymbolicLink() ? "link" : "file";
}

/** A fork of an earlier turn has that turn's `.gitignore`, which may not yet ignore what today's does. */
export function intoWorktree({ repository: from }: Workspace, { repository, config }: Workspace): Destination {
  return {
    to: repository.root,
    capturedOf(entries) {
      const ignoreFiles = entries.filter(({ path }) => baseName(path) === ".gitignore");
      const coming = new Map(ignoreFiles.map(({ path }) => [path, readIfReadable(onDisk(from.root, path))]));
      const rules = new CaptureRules(repository, snapshotPolicy(config), coming);
      const isTooLarge = ({ stat }: Entry) => stat.isFile() && stat.size > config.limits.fileSize;
      return entries.filter((entry) => rules.takes(entry.path, kindOf(entry)) && !isTooLarge(entry));
    },
    beforePlacing: (stamps) => noteProvided(repository.location, "copied", stamps),
  };
}
