/** Makes a fork's new worktree one in which the project runs. It takes long, so it holds the lock only for moments. */

import { rmdirSync, unlinkSync } from "node:fs";
import { listIfPresent, lstatIfPresent, resolveLinks } from "../../git/base/disk";
import { giveToFolderOwner } from "../../git/base/ownership";
import { decodeName, forSystem, isWithin, onDisk, parentPath } from "../../git/base/paths";
import { quotePath } from "../../git/base/quote-path";
import type { Copies } from "../../git/copy/copy";
import { type Checkouts, retarget } from "../../git/copy/links";
import { stampsAt } from "../../git/copy/stamps";
import { makeSubmodules } from "../../git/copy/submodules";
import { platform } from "../../git/platform/current";
import { resolve } from "../../git/platform/paths";
import { repositoryAt } from "../../git/repository/discovery";
import { compareSnapshots, touchesContent } from "../../git/snapshot/compare";
import { SnapshotView } from "../../git/snapshot/view";
import { shareBackup } from "../agents/shared/settings-file";
import { namePaths } from "../base/errors";
import { type Run, Shell } from "../base/shell";
import { isNewFork } from "../model/state";
import { writeSession } from "../record/open-session";
import { carrySettings } from "../setup/carry-settings";
import { carrySetup } from "../setup/install";
import { writeEdits } from "../store/edits";
import { forkVariables } from "../store/fork-variables";
import { forkOfWorktree, markForkWorktree, noteProvided, type Provided, providedFiles } from "../store/fork-worktree";
import { type Workspace, workspaceAt } from "../store/workspace";
import { ensureIdentity } from "../store/worktree-identity";
import { copyIgnoredFiles, hookFilesOf, intoWorktree } from "./ignored-files";
import type { CheckoutPlan } from "./plan";

/** A worktree that has just been given its recorded files. */
export interface NewCheckout {
  session: string;
  directory: string;
  port: number;
  /** Those of the recorded paths that are links, and those that held a repository. */
  links: string[];
  repositories: string[];
  /** Its files are those of the old checkout now, and not those of some turn. */
  isAsItIsNow: boolean;
}

export interface SetupRun extends Run {
  command: string;
  /** The captured files that changed while it ran. */
  changed: string[];
}

export interface Preparation {
  copies: Copies;
  setup?: SetupRun;
  notes: string[];
}

export interface PrepareOptions {
  signal: AbortSignal | undefined;
  /** Agents will start there unasked, so they get the project's rules whatever else is copied. */
  carriesSettings?: boolean;
}

function addSubmodules(source: Workspace, { repository }: Workspace, checkout: NewCheckout): string[] {
  const { location, env } = repository;
  const { repositories: paths, isAsItIsNow } = checkout;
  const { made, plain } = makeSubmodules({ from: source.repository.root, to: location, env, paths, isAsItIsNow });
  const fork = forkOfWorktree(location);
  if (fork && Object.keys(made).length > 0) markForkWorktree(location, { ...fork, submodules: made });
  return plain.map(({ path, isSubmodule }) =>
    isSubmodule
      ? `The submodule ${quotePath(path)} has its files, but no repository: there was none to copy. ` +
        "To get one, move the folder aside and run `git submodule update --init`."
      : `${quotePath(path)} is a repository of its own, and only its files were brought.`,
  );
}

/** Changes the recorded links that lead into the old checkout, and returns them. */
function retargetLinks(checkouts: Checkouts, links: readonly string[]): string[] {
  return links.filter((path) => {
    const link = onDisk(checkouts.to, path);
    // Where there are no links, a plain file stands in.
    if (!lstatIfPresent(link)?.isSymbolicLink()) return false;
    const target = decodeName(platform.readLink(link));
    const moved = retarget(checkouts, path, target);
    if (moved === target || !isWithin(resolve(checkouts.to, parentPath(path), moved), checkouts.to)) return false;
    unlinkSync(link);
    platform.makeLink(forSystem<string>(moved), link);
    giveToFolderOwner(`${checkouts.to}/${path}`);
    return true;
  });
}

interface PreparedFiles {
  now: SnapshotView;
  /** The captured files that are no longer as they were checked out. */
  changed: string[];
}

/**
 * Moves the fork's branch point to the files as they are now, so that `merge` and `compare` take nothing of the set-up
 * for the fork's work. Undefined if someone has begun to work in the fork.
 */
function recordPreparedFiles(worktree: Workspace, session: string): PreparedFiles | undefined {
  const { repository, host } = worktree;
  const { objects } = repository;
  return writeSession(worktree, session, (journal, runningTurns, writer) => {
    const { tip } = journal.state;
    const snapshot = isNewFork(journal.state) && runningTurns.snapshot();
    if (!tip || !snapshot) return undefined;
    const now = new SnapshotView(objects, snapshot);
    const changes = compareSnapshots(SnapshotView.of(objects, tip), now);
    if (changes.length > 0) {
      const note = { cause: "elsewhere" as const, worktree: ensureIdentity(writer), byGit: [] };
      const at = host.now();
      journal.append({ type: "checkout_prepared", at, tip: writeEdits(objects, tip, at, snapshot, note) });
      journal.commit(writer);
    }
    return { now, changed: changes.filter(touchesContent).map(({ path }) => path) };
  });
}

/** Notes the files at these paths that are not known as copies yet. */
function noteFiles({ repository: { root, location } }: Workspace, how: Provided, paths: Iterable<string>): void {
  const found = Array.from(paths, (path) => [...stampsAt(root, path)]).flat();
  const copied = found.length > 0 ? providedFiles(location, "copied") : new Map<string, string>();
  const added = found.filter(([path, stamp]) => copied.get(path) !== stamp);
  if (added.length > 0) noteProvided(location, how, new Map(how === "copied" ? [...copied, ...added] : added));
}

/** What the command writes is noted even if it fails or is stopped, so that it never passes for the user's work. */
async function runSetupIn(worktree: Workspace, session: string, shell: Shell, command: string): Promise<SetupRun> {
  const { root, location, env } = worktree.repository;
  const noteOutput = () => {
    const files = recordPreparedFiles(worktree, session);
    noteFiles(worktree, "made", files?.now.uncaptured.keys() ?? []);
    return files?.changed ?? [];
  };
  const options = { cwd: root, env: { ...forkVariables(location, env), MENDCODE_SESSION: session } };
  const run = await shell.run(command, options).catch((error) => {
    noteOutput();
    throw error;
  });
  return { command, ...run, changed: noteOutput() };
}

/** An environment that ignores itself is recorded as an empty folder, which a set-up script could take for the real one. */
function removeHollowFolders(directory: string, { left }: Copies): boolean {
  const hollow = left
    .map(({ path }) => `${directory}/${path}`)
    .filter(
      (folder) =>
        resolveLinks(folder) === folder && lstatIfPresent(folder)?.isDirectory() && listIfPresent(folder).length === 0,
    );
  for (const folder of hollow) rmdirSync(folder);
  return hollow.length > 0;
}

export async function prepareWorktree(
  plan: CheckoutPlan,
  checkout: NewCheckout,
  { signal, carriesSettings }: PrepareOptions,
): Promise<Preparation> {
  const { source } = plan;
  const { session, directory } = checkout;
  const location = repositoryAt(directory);
  if (!location) throw new Error(`there is no worktree in ${directory}`);
  await using shell = new Shell(source.host.env, signal);
  const bare = await workspaceAt(source.host, location);
  const notes = addSubmodules(source, bare, checkout);
  const copies = await copyIgnoredFiles(plan, shell, intoWorktree(source, bare));
  if (carriesSettings) noteFiles(bare, "copied", carrySettings(source.repository.location, directory));
  for (const path of await hookFilesOf(source)) {
    const copy = `${directory}/${path}`;
    if (lstatIfPresent(copy)) shareBackup(source.repository, `${source.repository.root}/${path}`, copy);
  }
  // Opened again, since the project's config may just have been copied there.
  const worktree = await workspaceAt(source.host, location);
  const relinked = retargetLinks({ from: source.repository.root, to: directory }, checkout.links);
  if (relinked.length > 0)
    notes.push(`The target of ${namePaths(relinked)} was rewritten for the new worktree. Do not commit that.`);
  if (removeHollowFolders(directory, copies) || relinked.length > 0) recordPreparedFiles(worktree, session);
  notes.push(...(await carrySetup(source, directory)));
  if (plan.setup === undefined) return { copies, notes };
  plan.onSetup?.(plan.setup);
  const setup = await runSetupIn(worktree, session, shell, plan.setup);
  if (setup.changed.length > 0) notes.push(`The set-up changed ${namePaths(setup.changed)}. A merge leaves that out.`);
  return { copies, notes, setup };
}
