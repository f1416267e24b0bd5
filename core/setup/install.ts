/** Setting agents up, in every worktree: most of them read their hooks from the folder that they are started in. */

import { lstatIfPresent, resolveLinks } from "../../git/base/disk";
import { isWithin } from "../../git/base/paths";
import { OWN_PROGRAM } from "../../git/platform/paths";
import { otherWorktrees, repositoryAt } from "../../git/repository/discovery";
import { AGENTS } from "../agents/registry";
import type { AgentSetup, McpSetup, RecordedAgent, SetupResult } from "../agents/shared/adapter";
import { hooksInForce, NO_REPOSITORY, whyLeftAlone } from "../agents/shared/user-level";
import { UserError, unlessUserError, userErrorOrThrow } from "../base/errors";
import { locked } from "../record/lock";
import { keepHooksOf } from "../store/unfinished-fanouts";
import { type LockedWorkspace, type Workspace, workspaceAt } from "../store/workspace";

/** All of the repository's worktrees, starting with this one. */
export function allWorktrees(workspace: Workspace): Promise<Workspace[]> {
  const others = otherWorktrees(workspace.repository.location);
  return Promise.all([workspace, ...others.map((location) => workspaceAt(workspace.host, location))]);
}

type Action = "install" | "install-mcp" | "remove";

export interface AgentChange extends SetupResult {
  agent: string;
  title: string;
  /** What the user still has to do, such as approving the hooks. We never do that for them. */
  nextStep?: string;
  /** Where the MCP server was, or already is, registered, or from where it was removed. */
  mcp?: SetupResult;
}

/**
 * Whether our MCP server is registered. Undefined if the agent's file for servers cannot be read, which is an error
 * only for `init --mcp`.
 */
function hasServer({ mcp }: AgentSetup, workspace: Workspace): boolean | undefined {
  return unlessUserError(() => mcp?.has(workspace));
}

/**
 * Call this after installing or removing the hooks, which may be in the same file. A plain `install` adds no server,
 * and only brings an existing entry up to date.
 */
function setUpServer(setup: AgentSetup, worktrees: readonly Workspace[], action: Action): SetupResult | undefined {
  const { mcp } = setup;
  const concerned = worktrees.filter((worktree) =>
    action === "install" ? hasServer(setup, worktree) : hasServer(setup, worktree) !== undefined,
  );
  if (!mcp || !concerned[0]) return undefined;
  const changes = concerned.map((worktree) =>
    action === "remove" ? mcp.remove(worktree) : mcp.add(worktree, OWN_PROGRAM),
  );
  return { file: mcp.file(concerned[0]), changed: changes.includes(true) };
}

/** Points one worktree's hooks at this binary, and its MCP server too if it has one. */
export function repairSetup(workspace: LockedWorkspace, setup: AgentSetup): void {
  setup.install(workspace, OWN_PROGRAM);
  setUpServer(setup, [workspace], "install");
}

/** What `setUpAgents` would write in this worktree. */
export function plannedFiles(
  setup: AgentSetup,
  workspace: Workspace,
  withServer: boolean,
): { file: string; what: string }[] {
  const file = withServer && setup.mcp?.file(workspace);
  if (!file) return setup.files(workspace);
  const isProjects = lstatIfPresent(file) && !hasServer(setup, workspace);
  const warning = isProjects ? ", which names a path on this machine: leave it out of your commits" : "";
  return [...setup.files(workspace), { file, what: `the MCP server${warning}` }];
}

export async function setUpAgents(
  workspace: Workspace,
  adapters: readonly RecordedAgent[],
  action: Action,
): Promise<AgentChange[]> {
  const worktrees = await allWorktrees(workspace);
  const setups = await Promise.all(adapters.map(async (adapter) => ({ adapter, setup: await adapter.setup() })));
  // Two agents may have their servers in one file.
  const others = action === "remove" ? AGENTS.filter((agent) => !adapters.includes(agent)) : [];
  const staying = await Promise.all(others.map(({ setup }) => setup()));
  return locked(workspace, (writer) => {
    const names = adapters.map(({ name }) => name);
    keepHooksOf(writer, names);
    // Reading every file first means that one which does not parse stops all agents from being changed.
    for (const { setup } of setups) {
      for (const worktree of worktrees) {
        setup.inspect(worktree);
        if (action === "install-mcp") setup.mcp?.has(worktree);
      }
    }
    return setups.map(({ adapter: { name: agent, title }, setup }) => {
      const results = worktrees.map((worktree) =>
        action === "remove" ? setup.remove(worktree) : setup.install(worktree, OWN_PROGRAM),
      );
      const isNeeded = (worktree: Workspace) =>
        staying.some(
          (other) =>
            other.mcp?.file(worktree) === setup.mcp?.file(worktree) && unlessUserError(() => other.inspect(worktree)),
        );
      const mcp = setUpServer(
        setup,
        worktrees.filter((worktree) => !isNeeded(worktree)),
        action,
      );
      const nextStep = action === "remove" ? undefined : (setup.inspect(workspace)?.approval ?? setup.nextStep);
      return {
        agent,
        title,
        file: results[0]?.file ?? "",
        changed: results.some(({ changed }) => changed),
        nextStep,
        mcp,
      };
    });
  });
}

function filesOf(setup: AgentSetup, workspace: Workspace, mcp: McpSetup | undefined): string[] {
  return [...setup.files(workspace).map(({ file }) => file), ...(mcp ? [mcp.file(workspace)] : [])];
}

/**
 * Installs hooks for a command other than `init`. Files from someone else's session can include a symbolic link where
 * an agent's settings go, so a link out of the worktree is refused. Only `init`, which lists the files that it writes,
 * follows one.
 */
function installUnasked(workspace: Workspace, { name }: RecordedAgent, setup: AgentSetup, mcp?: McpSetup): SetupResult {
  const { root } = workspace.repository;
  const isLedOut = (file: string) => isWithin(file, root) && !isWithin(resolveLinks(file), resolveLinks(root));
  const outside = filesOf(setup, workspace, mcp).find(isLedOut);
  if (outside)
    throw new UserError(
      "invalid_input",
      `${outside} leads out of the worktree through a link.`,
      `If the link is yours, run \`mendcode init --agent ${name}\` there.`,
    );
  return locked(workspace, () => {
    const result = setup.install(workspace, OWN_PROGRAM);
    mcp?.add(workspace, OWN_PROGRAM);
    return result;
  });
}

/**
 * Installs any missing hooks of an agent that we are about to start, whose turns would otherwise not be recorded.
 * Returns notes for the user.
 */
export async function ensureInstalled(workspace: Workspace, adapter: RecordedAgent): Promise<string[]> {
  const setup = await adapter.setup();
  const found = await hooksInForce(adapter, workspace);
  const reason = found ? undefined : whyLeftAlone(workspace, adapter.name);
  if (reason && reason !== NO_REPOSITORY)
    throw new UserError(
      "invalid_input",
      `mendcode does not record ${adapter.title} here: ${reason}.`,
      `To record it all the same, run \`mendcode init --agent ${adapter.name}\`.`,
    );
  const added = found?.isComplete ? undefined : installUnasked(workspace, adapter, setup);
  const approval = (await hooksInForce(adapter, workspace))?.approval;
  return [...(added ? [`Added hooks for ${adapter.title} to ${added.file}.`] : []), ...(approval ? [approval] : [])];
}

/**
 * Gives a new worktree the hooks and MCP servers of the worktree that it was forked from. Returns a note for each agent
 * that could not be set up.
 */
export async function carrySetup(from: Workspace, directory: string): Promise<string[]> {
  const location = repositoryAt(directory);
  if (!location) return [];
  const to = await workspaceAt(from.host, location);
  const notes: string[] = [];
  for (const adapter of AGENTS) {
    const setup = await adapter.setup();
    try {
      if (setup.inspect(from)) installUnasked(to, adapter, setup, hasServer(setup, from) ? setup.mcp : undefined);
    } catch (error) {
      const known = userErrorOrThrow(error);
      notes.push(`${adapter.title} is not set up in the new worktree: ${known.message}`);
    }
  }
  return notes;
}

/** The files that `init` has written for this worktree. */
export async function setupFiles(workspace: Workspace): Promise<Set<string>> {
  const setups = await Promise.all(AGENTS.map(({ setup }) => setup()));
  return new Set(
    setups.flatMap((setup) =>
      setup.inspect(workspace) ? filesOf(setup, workspace, hasServer(setup, workspace) ? setup.mcp : undefined) : [],
    ),
  );
}

/** The files that setting up any agent in this worktree could write. */
export async function possibleSetupFiles(workspace: Workspace): Promise<string[]> {
  const setups = await Promise.all(AGENTS.map(({ setup }) => setup()));
  return setups.flatMap((setup) => unlessUserError(() => filesOf(setup, workspace, setup.mcp)) ?? []);
}
