/** Setting agents up, in every worktree: most of them read their hooks from the folder that they are started in. */
import { dirname, resolve } from "node:path";
import { type Location, repositoryAt } from "../../git/discovery";
import { listIfPresent, readIfPresent, resolveLinks } from "../../git/disk";
import type { Environment } from "../../git/environment";
import { isWithin } from "../../git/paths";
import { asUserError, UserError } from "../errors";
import { locked, type Workspace, workspaceAt } from "../workspace";
import type { AgentAdapter, AgentSetup, SetupResult } from "./adapter";
import { ADAPTERS } from "./registry";

export function isOnPath({ program }: AgentAdapter, env: Environment): boolean {
  return Bun.which(program, { PATH: env.PATH ?? "" }) !== null;
}

/** This worktree first. */
export function allWorktrees(workspace: Workspace): Promise<Workspace[]> {
  const { commonDir, root } = workspace.repository.location;
  const linked = listIfPresent(`${commonDir}/worktrees`).map((name) => {
    const admin = `${commonDir}/worktrees/${name}`;
    return resolve(admin, readIfPresent(`${admin}/gitdir`)?.toString().trim() ?? ".");
  });
  const others = [commonDir, ...linked].map((gitFile) => repositoryAt(dirname(gitFile)));
  const isSibling = (found: Location | undefined): found is Location =>
    found?.commonDir === commonDir && found.root !== root;
  return Promise.all([workspace, ...others.filter(isSibling).map((location) => workspaceAt(workspace.host, location))]);
}

export interface AgentChange extends SetupResult {
  agent: string;
  title: string;
  /** What the user still has to do, such as approving the hooks. We never do that for them. */
  nextStep?: string;
}

export async function setUpAgents(
  workspace: Workspace,
  adapters: readonly AgentAdapter[],
  action: "install" | "remove",
): Promise<AgentChange[]> {
  const worktrees = await allWorktrees(workspace);
  const setups = await Promise.all(adapters.map(async (adapter) => ({ adapter, setup: await adapter.setup() })));
  return locked(workspace, () => {
    // Reading every file first means that one which does not parse stops all agents from being changed.
    for (const { setup } of setups) for (const worktree of worktrees) setup.inspect(worktree);
    return setups.map(({ adapter: { name: agent, title }, setup }) => {
      const results = worktrees.map((worktree) =>
        action === "install" ? setup.install(worktree, process.execPath) : setup.remove(worktree),
      );
      const nextStep = action === "install" ? (setup.inspect(workspace)?.approval ?? setup.nextStep) : undefined;
      return { agent, title, file: results[0]?.file ?? "", changed: results.some(({ changed }) => changed), nextStep };
    });
  });
}

/**
 * A checkout of someone else's session can hold a link where an agent's settings go. Only `init`, which lists the
 * files that it writes, follows one out of the worktree.
 */
function installUnasked(workspace: Workspace, { name }: AgentAdapter, setup: AgentSetup): SetupResult {
  const { root } = workspace.repository;
  const isLedOut = (file: string) => isWithin(file, root) && !isWithin(resolveLinks(file), resolveLinks(root));
  const outside = setup.files(workspace).find(({ file }) => isLedOut(file));
  if (!outside) return locked(workspace, () => setup.install(workspace, process.execPath));
  throw new UserError(
    "invalid_input",
    `${outside.file} leads out of the worktree through a link.`,
    `If the link is yours, run \`mendcode init --agent ${name}\` there.`,
  );
}

/** For an agent that the user has asked to start: its turns could not go on in the session without our hooks. */
export async function ensureInstalled(workspace: Workspace, adapter: AgentAdapter): Promise<string[]> {
  const setup = await adapter.setup();
  const found = setup.inspect(workspace);
  const added = found?.isComplete ? undefined : installUnasked(workspace, adapter, setup);
  const approval = setup.inspect(workspace)?.approval;
  return [...(added ? [`Added hooks for ${adapter.title} to ${added.file}.`] : []), ...(approval ? [approval] : [])];
}

/** Gives a new worktree the hooks that the one it was forked from has. Returns what could not be done. */
export async function carrySetup(from: Workspace, directory: string): Promise<string[]> {
  const location = repositoryAt(directory);
  const to = location && (await workspaceAt(from.host, location));
  const notes: string[] = [];
  for (const adapter of to ? ADAPTERS : []) {
    const setup = await adapter.setup();
    try {
      if (to && setup.inspect(from)) installUnasked(to, adapter, setup);
    } catch (error) {
      const known = asUserError(error);
      if (!known) throw error;
      notes.push(`${adapter.title} is not set up in the new worktree: ${known.message}`);
    }
  }
  return notes;
}

/** The files that `init` has written for this worktree. */
export async function setupFiles(workspace: Workspace): Promise<Set<string>> {
  const setups = await Promise.all(ADAPTERS.map(({ setup }) => setup()));
  return new Set(
    setups.flatMap((setup) => (setup.inspect(workspace) ? setup.files(workspace).map(({ file }) => file) : [])),
  );
}
