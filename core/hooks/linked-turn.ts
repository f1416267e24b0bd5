/** Carries a running turn into another worktree. See `across-worktrees.ts`. */
import { lstatIfPresent } from "../../git/base/disk";
import { startOfLog } from "../agents/shared/log-lines";
import { closeAbandonedTurns } from "../record/abandoned";
import { noteLatestConversation, noteUnbriefedPrompt } from "../record/binding";
import { openTurn } from "../record/open-turn";
import { RunningTurns } from "../record/running-turns";
import { Journal } from "../store/journal";
import { agentBinding, bindingKey, sessionHome } from "../store/local";
import { addStep, latestSnapshot } from "../store/steps";
import type { LockedWorkspace, Workspace } from "../store/workspace";
import { bindSession } from "./bind-session";
import { agentProcess, type Hook } from "./recorder";
import type { Branch } from "./route";

/** Claude Code moves its log when it changes worktree. The rows stay as they were, so the cursor's offset holds. */
export function followLog(workspace: LockedWorkspace, session: string, log: string | undefined): void {
  const { repository, host } = workspace;
  const home = sessionHome.read(repository, session);
  const known = home?.log;
  if (!log || !known || known === log || lstatIfPresent(known)) return;
  const journal = Journal.open(repository, session);
  if (!journal?.state.running) return;
  sessionHome.write(workspace, session, { ...home, log });
  const { running, cursor } = journal.state;
  if (cursor?.log !== startOfLog(known).log) return;
  const { steps, activity, git } = running;
  const moved = { ...cursor, log: startOfLog(log).log };
  journal.append({ type: "tool_stepped", at: host.now(), steps, activity, git, cursor: moved });
  journal.commit(workspace);
}

/** Adds a step that changes no file, and names the running turns of `others`. */
function noteLinks({ host, repository: { objects } }: Workspace, journal: Journal, others: readonly Journal[]): void {
  const { running } = journal.state;
  if (!running?.hasSnapshot) return;
  const linked = others.flatMap(({ id, state }) =>
    state.running ? [{ session: id, turn: state.running.number, turnId: state.running.turnId }] : [],
  );
  const at = host.now();
  const steps = addStep(objects, running.steps, latestSnapshot(objects, running), {
    calls: [],
    named: [],
    marks: [],
    linked,
  });
  journal.append({ type: "tool_stepped", at, steps, activity: running.activity, git: running.git });
}

/** Begins a turn in `workspace` with the prompt of the turns that are running in `sessions`. */
export function beginLinkedTurn(
  workspace: LockedWorkspace,
  { adapter, signal, spooled }: Hook,
  sessions: readonly string[],
): Branch | undefined {
  const { repository } = workspace;
  const { nativeId, log, promptId } = signal;
  const begin = (runningTurns: RunningTurns): Branch | undefined => {
    const writer = runningTurns.workspace;
    const others = sessions.flatMap((id) => runningTurns.openIfSound(id) ?? []).filter(({ state }) => state.running);
    const [origin] = others;
    if (!origin) return undefined;
    closeAbandonedTurns(runningTurns);
    const key = bindingKey(repository, adapter.name, nativeId);
    const bound = runningTurns.openIfSound(agentBinding.read(repository, key)?.session ?? "");
    const journal = bound ?? bindSession(runningTurns, adapter.name, key);
    const branch = { session: journal.id, root: repository.root, log, promptId, openCalls: [] };
    // The hook of a parallel call was first.
    if (journal.state.running) return branch;
    agentBinding.write(writer, key, { ...agentBinding.read(repository, key), session: journal.id, nativeId, log });
    noteUnbriefedPrompt(writer, journal, key);
    noteLatestConversation(writer, journal.id, adapter.name, key);
    openTurn(runningTurns, journal, {
      agent: adapter.name,
      adapter,
      prompt: origin.runningPrompt() || (origin.state.running?.preview ?? ""),
      promptId,
      log,
      owner: agentProcess(signal, spooled),
      telling: { tell: "nothing" },
      activity: { watch: origin.state.running?.activity.watch ?? "calls", open: [] },
    });
    noteLinks(writer, journal, others);
    for (const other of others) noteLinks(writer, other, [journal]);
    for (const changed of [journal, ...others]) changed.commit(writer);
    return branch;
  };
  return repository.refs.batch(() => begin(new RunningTurns(workspace)));
}
