/** The agents that `send` can run, and which of them a prompt goes to. */

import { ADAPTERS, BUILTIN, findAdapter, isOnPath } from "../agents/registry";
import { hooksInForce } from "../agents/shared/user-level";
import { UserError } from "../base/errors";
import type { Config } from "../config/schema";
import type { Agent, Driver } from "../drivers/shared/driver";
import { withThreads } from "../recall/threads";
import { openTurn } from "../record/open-turn";
import type { Journal } from "../store/journal";
import { type Choice, readQueue } from "../store/queue-state";
import type { Workspace } from "../store/workspace";

function drivenBy(driver: Driver): Agent {
  return {
    canSteer: driver.canSteer,
    check: (workspace, model) => driver.check(workspace, model),
    engage: async (workspace) => ({
      open: (runningTurns, journal, start, threads) =>
        openTurn(runningTurns, journal, {
          ...start,
          telling: { tell: "digests" },
          addContext: (context) => withThreads(workspace, context, threads),
          activity: { watch: driver.reportsLate ? "after" : "calls", open: [] },
        }),
      run: (turn) => driver.run(turn),
      notes: [],
    }),
  };
}

export function agentNames(config?: Config): string[] {
  return [...new Set([...ADAPTERS.map(({ name }) => name), BUILTIN, ...Object.keys(config?.acp ?? {})])];
}

export async function loadAgent(config: Config, name: string): Promise<Agent> {
  const command = Object.hasOwn(config.acp, name) && config.acp[name];
  if (command) return drivenBy((await import("../drivers/acp/driver")).acpDriver(name, command));
  const adapter = findAdapter(name);
  if (adapter) return (await import("../drivers/headless/agent")).headlessAgent(adapter);
  if (name === BUILTIN) return drivenBy((await import("../drivers/engine/driver")).builtinDriver);
  throw new UserError(
    "invalid_input",
    `There is no agent "${name}".`,
    `Choose from: ${agentNames(config).join(", ")}.`,
  );
}

/** The agent of the session's newest turn, undone or not. Turns of tools that `send` cannot run are passed over. */
function agentOf(journal: Journal, config: Config): string | undefined {
  const known = agentNames(config);
  const { running, nextNumber } = journal.state;
  if (running && known.includes(running.agent)) return running.agent;
  for (let number = nextNumber - 1; number > 0; number--) {
    const agent = journal.turn(number)?.agent;
    if (agent && known.includes(agent)) return agent;
  }
  return undefined;
}

async function defaultAgent(workspace: Workspace): Promise<string> {
  const { config, host } = workspace;
  if (config.send.agent) return config.send.agent;
  const installed = ADAPTERS.filter((adapter) => isOnPath(adapter, host.env));
  for (const adapter of installed) if (await hooksInForce(adapter, workspace)) return adapter.name;
  if (config.engine.model) return BUILTIN;
  if (installed[0] && installed.length === 1) return installed[0].name;
  throw new UserError(
    "not_found",
    "No agent has worked in this session, and none is set up here.",
    `Name one with --agent (${agentNames(config).join(", ")}), or set send.agent in your user config.`,
  );
}

/** A session keeps its agent, and the model last named for it. A fork starts with its parent's. */
export async function choose(
  workspace: Workspace,
  journal: Journal | undefined,
  asked: Partial<Choice>,
): Promise<Choice> {
  if (asked.model?.trim() === "")
    throw new UserError("invalid_input", "The name of the model is empty.", "Check --model, or leave it out.");
  const queueOf = (session: string | undefined) => (session ? readQueue(workspace.repository, session) : undefined);
  const own = queueOf(journal?.id);
  const inherited = queueOf(journal?.state.parent?.session);
  const agent =
    asked.agent ??
    (own?.runner && own.choice?.agent) ??
    (journal && agentOf(journal, workspace.config)) ??
    own?.kept?.agent ??
    (await defaultAgent(workspace));
  const queue = own?.kept || own?.choice ? own : inherited;
  return { agent, model: asked.model ?? [queue?.kept, queue?.choice].find((last) => last?.agent === agent)?.model };
}
