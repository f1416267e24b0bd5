/** Setting agents up in the user's own settings, from where they record every repository. No worktree is touched. */

import { runGit } from "../../git/base/system-git";
import { OWN_PROGRAM } from "../../git/platform/paths";
import type { RecordedAgent } from "../agents/shared/adapter";
import { offKey, whyLeftAlone } from "../agents/shared/user-level";
import { unlessUserError } from "../base/errors";
import type { Host, Workspace } from "../store/workspace";
import type { AgentChange } from "./install";
import type { SetupPlanJson } from "./json";

function userSetups(adapters: readonly RecordedAgent[]) {
  return Promise.all(
    adapters.map(async ({ name: agent, title, setup }) => ({ agent, title, user: (await setup()).user })),
  );
}

export async function globalPlanJson({ env }: Host, adapters: readonly RecordedAgent[]): Promise<SetupPlanJson> {
  const agents = (await userSetups(adapters)).map(({ agent, title, user }) => ({
    agent,
    title,
    files: user.files(env),
  }));
  return { agents, dryRun: true };
}

export async function setUpGlobally(
  { cwd: directory, env }: Host,
  adapters: readonly RecordedAgent[],
  action: "install" | "remove",
): Promise<AgentChange[]> {
  const setups = await userSetups(adapters);
  // Reading every file first means that one which does not parse stops all agents from being changed.
  for (const { user } of setups) user.inspect({ directory, env });
  return setups.map(({ agent, title, user }) => {
    if (action === "remove") return { agent, title, ...user.remove(env) };
    const result = user.install(env, OWN_PROGRAM);
    return { agent, title, ...result, nextStep: user.inspect({ directory, env })?.approval };
  });
}

/**
 * Removing a project's hooks has to stop its recording, so it also turns the user-level ones off there. `areAll` says
 * that the user named no agent. Returns the keys that were set in the repository's git config.
 */
export async function turnOffHere(
  workspace: Workspace,
  adapters: readonly RecordedAgent[],
  areAll: boolean,
): Promise<string[]> {
  const { repository, host } = workspace;
  const place = { directory: repository.root, env: host.env };
  const recording = (await userSetups(adapters)).filter(
    ({ agent, user }) => !whyLeftAlone(workspace, agent) && unlessUserError(() => user.inspect(place)),
  );
  const keys = new Set(recording.map(({ agent }) => offKey(areAll ? undefined : agent)));
  for (const key of keys) runGit(repository, ["config", "--local", key, "false"]);
  return [...keys];
}
