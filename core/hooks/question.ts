/** The signals around a question to the user. They change no history, and so take no lock. */
import { startInBackground } from "../../git/base/background";
import type { Signal } from "../agents/shared/adapter";
import { callingAgent } from "../base/processes";
import { noteAnswer, noteQuestion } from "../store/questions";
import type { Workspace } from "../store/workspace";
import { worktreesAsking } from "./across-worktrees";
import { knowsConversation } from "./hook-workspace";

type QuestionSignal = Extract<Signal, { type: "question" | "answer" }>;

/** Starts `watcher.ts`, in processes that neither the hook nor the agent waits for. */
function startWatchers(workspace: Workspace, agent: string, signal: Signal): void {
  const asker = callingAgent();
  if (!asker) return;
  for (const root of worktreesAsking(workspace, agent, signal)) {
    startInBackground([process.execPath, "hook", agent, "--watch-wait", signal.nativeId, String(asker.pid)], {
      cwd: root,
      env: workspace.host.env,
    });
  }
}

export function handleQuestion(workspace: Workspace, agent: string, signal: QuestionSignal): void {
  const { repository, host } = workspace;
  const asker = { agent, nativeId: signal.nativeId };
  if (!knowsConversation(workspace, agent, signal.nativeId)) return;
  if (signal.type === "answer") {
    noteAnswer(repository, asker, signal.id, host.now());
    return;
  }
  // First, since undo depends on the watcher, and only the board on the note.
  if (signal.needsWatcher) startWatchers(workspace, agent, signal);
  const since = host.now();
  noteQuestion(repository, asker, signal.id ?? `${since} ${process.pid}`, { ...signal.question, since });
}
