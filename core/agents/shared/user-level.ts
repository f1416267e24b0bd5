/** Where the hooks of `init --global` record, and which of the two levels' hooks count in a worktree. */

import { readIfReadable, resolveLinks } from "../../../git/base/disk";
import { type Environment, withHome } from "../../../git/base/environment";
import { dirname, ownPath } from "../../../git/platform/paths";
import { unlessUserError } from "../../base/errors";
import { projectFolder } from "../../store/projects";
import type { Workspace } from "../../store/workspace";
import type { Installation, RecordedAgent } from "./adapter";
import { mentionsHook } from "./hook-command";

/** The key in a repository's git config that turns the user-level hooks off there, for one agent or for all. */
export function offKey(agent?: string): string {
  return agent === undefined ? "mendcode.record" : `mendcode.${agent}.record`;
}

/** Whether `pattern`, a path that may start with `~` and hold wildcards, names the folder or one above it. */
export function covers(pattern: string, folder: string, env: Environment): boolean {
  const path = resolveLinks(withHome(ownPath(pattern), env)).replace(/(?<=.)\/+$/, "");
  const glob = new Bun.Glob(path);
  for (let above = folder; ; above = dirname(above)) {
    if (above === path || glob.match(above) || glob.match(`${above}/`)) return true;
    if (above === dirname(above)) return false;
  }
}

export const NO_REPOSITORY = "this folder is no git repository";

/** Why the user-level hooks leave this worktree alone, or an agent that was `startedIn` a folder. Undefined if not. */
export function whyLeftAlone(
  { repository, config }: Pick<Workspace, "repository" | "config">,
  agent: string,
  startedIn: string = repository.root,
): string | undefined {
  const { location, env } = repository;
  if (location.isPrivate) return NO_REPOSITORY;
  const folders = [location.root, projectFolder(location), resolveLinks(startedIn)];
  const excluded = config.exclude.find((pattern) => folders.some((folder) => covers(pattern, folder, env)));
  if (excluded !== undefined) return `your config excludes ${excluded}`;
  if (!config.record) return "the config says `record: false`";
  const off = [offKey(), offKey(agent)].find(
    (key) => repository.config.get(key) !== undefined && !repository.config.flag(key),
  );
  return off && `it was turned off here, until you run \`git config --unset ${off}\``;
}

export function holdsHooks(file: string | undefined, agent: string): boolean {
  return file !== undefined && mentionsHook(readIfReadable(file)?.toString() ?? "", agent);
}

/** Our hooks in the user's settings. Settings that do not parse are none of our business, unless they hold those. */
export async function usersHooks(
  agent: RecordedAgent,
  { repository, host }: Workspace,
): Promise<Installation | undefined> {
  const { user } = await agent.setup();
  const inspect = () => user.inspect({ directory: repository.root, env: host.env });
  const file = unlessUserError(() => agent.hookFiles?.user(host.env));
  return holdsHooks(file, agent.name) ? inspect() : unlessUserError(inspect);
}

export interface HooksInForce extends Installation {
  level: "project" | "user";
}

/** The hooks that record an agent here: the project's, unless the user's are readier. */
export async function hooksInForce(adapter: RecordedAgent, workspace: Workspace): Promise<HooksInForce | undefined> {
  const projects = (await adapter.setup()).inspect(workspace);
  const isReady = (found: Installation | undefined) => found?.isComplete === true && found.approval === undefined;
  const mayNeedUsers = !isReady(projects) && !whyLeftAlone(workspace, adapter.name);
  const users = mayNeedUsers ? await usersHooks(adapter, workspace) : undefined;
  if (users && (!projects || isReady(users))) return { ...users, level: "user" };
  return projects && { ...projects, level: "project" };
}
