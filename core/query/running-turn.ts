/** A turn that has not ended yet. Its conversation is in no commit, so it is read from where the agent keeps it. */
import type { FilePatch } from "../../git/diff/patch";
import { findAdapter } from "../agents/registry";
import { patchesBetween } from "../changes/diff";
import { type Conversation, conversationOf, redactConversation } from "../model/conversation";
import type { RunningTurn } from "../model/state";
import { cluesIn } from "../model/sub-agents";
import { type Item, promptItem, type SubAgentLog } from "../model/transcript";
import { unnumbered } from "../secrets/unnumbered";
import { readCheckpoint } from "../store/checkpoint";
import type { Journal } from "../store/journal";
import { knownSecrets } from "../store/known-secrets";
import { sessionHome } from "../store/local";
import { latestStep } from "../store/steps";
import type { Workspace } from "../store/workspace";

/** What the agent's log holds of the running turn, or else what `send` has saved. It is not redacted. */
export function conversationSoFar(journal: Journal, running: RunningTurn, nextPromptId?: string): Conversation {
  const { repository, id, state } = journal;
  const { log, driven } = sessionHome.read(repository, id) ?? {};
  const range = {
    from: state.cursor,
    promptId: running.continues ? undefined : running.promptId,
    until: nextPromptId,
    prompt: running.continues ? undefined : journal.runningPrompt(),
    withHistory: running.number === 1 && !running.continues,
  };
  return (
    (log && findAdapter(running.agent)?.readLog?.(log, range)) ||
    (driven === running.turnId &&
      (readCheckpoint(repository, id, "hook") ?? readCheckpoint(repository, id, "output"))) ||
    conversationOf()
  );
}

export interface TurnSoFar {
  items: Item[];
  subAgents: SubAgentLog[];
  /** From the turn's start to its latest step. */
  patches: FilePatch[];
}

/** The calls that a hook has announced, and that the log does not show yet. */
function unloggedCalls({ activity }: RunningTurn, logged: readonly Item[]): Item[] {
  // Codex logs a script, and its hook announces the call that the script makes, under another id.
  if (logged.some(({ kind, status }) => kind === "tool" && status === "interrupted")) return [];
  const known = new Set(logged.map(({ itemId }) => itemId));
  return activity.open
    .filter(({ id, actor }) => !actor && !known.has(id))
    .map(({ id, tool = "tool" }) => ({ itemId: id, kind: "tool", text: "", status: "running", tool: { name: tool } }));
}

export function queryRunningTurn({ config }: Workspace, journal: Journal, running: RunningTurn): TurnSoFar {
  const { repository } = journal;
  const logged = conversationSoFar(journal, running);
  const clues = [
    ...cluesIn(logged.items),
    ...running.activity.open.flatMap(({ actor }) => (actor ? { nativeId: actor } : [])),
  ];
  const whole = logged.wholeSubAgents ?? (clues.length > 0 ? logged.readSubAgents?.(clues) : undefined);
  const { items, subAgents = [] } = redactConversation(
    { ...conversationOf(logged.items), subAgents: whole },
    unnumbered(knownSecrets(repository)),
    config.limits.toolText,
  );
  const hasPrompt = items.some(({ kind }) => kind === "user_message");
  const prompt = hasPrompt ? [] : [promptItem(running.turnId, journal.runningPrompt())];
  const latest = running.hasSnapshot ? latestStep(repository.objects, running) : undefined;
  return {
    items: [...prompt, ...items, ...unloggedCalls(running, items)],
    subAgents,
    patches: latest ? patchesBetween(repository.objects, running.base, latest) : [],
  };
}
