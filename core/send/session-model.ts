/** The model to which a session's next prompt goes. */

import { BUILTIN } from "../agents/registry";
import { splitName } from "../drivers/engine/models";
import { locked } from "../record/lock";
import type { Journal } from "../store/journal";
import { type Choice, changeQueue } from "../store/queue-state";
import { requireSession } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { choose, loadAgent } from "./agents";

/** What `session model` prints with `--json`. */
export interface SessionModelJson {
  session: string;
  agent: string;
  /** Null while the session follows the default. */
  model: string | null;
  /** `engine.model`. Null for any other agent, which has a default of its own. */
  default: string | null;
}

function jsonOf({ config }: Workspace, session: string, { agent, model }: Choice): SessionModelJson {
  return { session, agent, model: model ?? null, default: (agent === BUILTIN && config.engine.model) || null };
}

async function checkedChoice(workspace: Workspace, journal: Journal, asked: Partial<Choice>): Promise<Choice> {
  const choice = await choose(workspace, journal, asked);
  await loadAgent(workspace.config, choice.agent);
  return choice;
}

/** `agent` is by default the session's own. */
export async function sessionModel(workspace: Workspace, journal: Journal, agent?: string): Promise<SessionModelJson> {
  return jsonOf(workspace, journal.id, await checkedChoice(workspace, journal, { agent }));
}

/** Without a `model`, the session follows the default again. Prompts that are running or queued keep theirs. */
export async function setSessionModel(
  workspace: Workspace,
  journal: Journal,
  asked: Partial<Choice>,
): Promise<SessionModelJson> {
  const { agent } = await checkedChoice(workspace, journal, asked);
  const kept = { agent, model: asked.model?.trim() };
  // Only the engine's names can be checked without running the agent.
  if (agent === BUILTIN && kept.model) splitName(workspace, kept.model);
  locked(workspace, (writer) => {
    const { id } = requireSession(workspace.repository, journal.id);
    // What was kept for the session's own agent is not lost by a model for another.
    changeQueue(writer, id, (queue) => {
      const isForOther = queue.kept && queue.kept.agent !== agent && !queue.runner;
      return isForOther ? { kept, choice: queue.kept } : { kept };
    });
  });
  return jsonOf(workspace, journal.id, kept);
}
