/** What `init` prints with `--json`. */

import type { RecordedAgent } from "../agents/shared/adapter";
import type { ProtectionJson } from "../query/protection";
import type { Workspace } from "../store/workspace";
import { type AgentChange, plannedFiles } from "./install";

/** After `init` or `init --remove`. */
export interface SetupJson {
  agents: AgentChange[];
  /** After a removal: the keys in git's config that now keep the user-level hooks from recording here. */
  turnedOff?: string[];
  /** Absent after a removal. */
  protection?: ProtectionJson;
}

export interface AgentPlan {
  agent: string;
  title: string;
  files: { file: string; what: string }[];
}

/** After `init --dry-run`. */
export interface SetupPlanJson {
  agents: AgentPlan[];
  dryRun: true;
}

/** What `init` would write for each agent. */
export async function setupPlanJson(
  workspace: Workspace,
  adapters: readonly RecordedAgent[],
  withServer: boolean,
): Promise<SetupPlanJson> {
  const plans = adapters.map(async ({ name: agent, title, setup }) => ({
    agent,
    title,
    files: plannedFiles(await setup(), workspace, withServer),
  }));
  return { agents: await Promise.all(plans), dryRun: true };
}
