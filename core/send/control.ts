/** Waiting for a session and stopping it, from any process. */
import { UserError } from "../base/errors";
import { ownerOf, signalProcess } from "../base/processes";
import { endProcesses, removeScratchFolder } from "../drivers/shared/orphans";
import { conversationOf } from "../model/conversation";
import { summaryOf, type TurnSummary } from "../query/turn-summary";
import { closeAbandonedTurns } from "../record/abandoned";
import { repairAndOpen, writeSession } from "../record/open-session";
import { endTurn } from "../record/turns";
import { sessionHome } from "../store/local";
import { changeQueue, hasRunner, POLL_MS, type Queue, RELEASED, readQueue } from "../store/queue-state";
import { findSessionId, workspaceOf } from "../store/sessions";
import { reopened, type Workspace } from "../store/workspace";
import { recoverJoining } from "./steering";

const CANCEL_TIMEOUT_MS = 30_000;

/** The queue, after clearing up behind a runner that has died: its processes end, and its turn is closed. */
async function recoveredQueue(workspace: Workspace, session: string): Promise<Queue> {
  const queue = readQueue(workspace.repository, session);
  if (!queue.runner || hasRunner(queue)) return queue;
  // Not under the lock, which the agent's last hooks need.
  if (queue.mark) {
    await endProcesses(queue.mark);
    removeScratchFolder(workspace.host.env, queue.mark);
  }
  return writeSession(workspace, session, (journal, runningTurns, writer) => {
    closeAbandonedTurns(runningTurns);
    const now = readQueue(workspace.repository, session);
    if (hasRunner(now)) return now;
    recoverJoining(writer, journal);
    return changeQueue(writer, session, () => RELEASED);
  });
}

/** A session by name, in the worktree where it lives. */
export async function locateSession(here: Workspace, name: string | undefined) {
  const session = findSessionId(here.repository, name);
  const workspace = await workspaceOf(here, session);
  return { workspace, session, queue: await recoveredQueue(workspace, session) };
}

export interface WaitOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Wait only until this queued prompt has been answered. */
  prompt?: string;
}

export interface Waited {
  session: string;
  /** The newest turn, or the one that answered `prompt`. */
  last?: TurnSummary;
  /** How many prompts are still in the queue. */
  queued: number;
}

/** Returns once no turn is running and none is about to. A held queue is not waited for. */
export async function waitForSession(
  here: Workspace,
  name: string | undefined,
  options: WaitOptions = {},
): Promise<Waited> {
  const { timeoutMs = Number.POSITIVE_INFINITY, signal, prompt } = options;
  let { workspace, session } = await locateSession(here, name);
  for (const deadline = performance.now() + timeoutMs; ; await Bun.sleep(POLL_MS)) {
    workspace = await reopened(workspace);
    const { runner, entries, receipts } = await recoveredQueue(workspace, session);
    const journal = repairAndOpen(workspace, session);
    const { running, nextNumber } = journal.state;
    const number = prompt ? receipts.find(({ id }) => id === prompt)?.turn : nextNumber - 1;
    const isWaiting = prompt ? entries.some(({ id }) => id === prompt) : true;
    const isBusy = prompt ? running !== undefined && running.number === number : running !== undefined;
    const isOver = !isBusy && !(runner && isWaiting);
    if (isOver) return { session, last: summaryOf(journal, number ?? 0), queued: entries.length };
    if (signal?.aborted) throw new UserError("cancelled", "Stopped waiting.", "The session goes on.");
    if (performance.now() >= deadline)
      throw new UserError(
        "busy",
        `Session ${session} is still at work.`,
        "Wait longer, or stop it with `mendcode cancel`.",
      );
  }
}

export interface Cancelled extends Waited {
  /** False if the session was idle. */
  wasRunning: boolean;
}

/** Stops the running turn, holds the queue, and returns once the turn is recorded. */
export async function cancelTurn(here: Workspace, name: string | undefined): Promise<Cancelled> {
  const { workspace, session } = await locateSession(here, name);
  const { repository } = workspace;
  const before = writeSession(workspace, session, (journal, runningTurns, writer) => {
    closeAbandonedTurns(runningTurns);
    const { running, nextNumber } = journal.state;
    const state = { wasRunning: true, firstAffected: running?.number ?? nextNumber };
    const { owner } = sessionHome.read(repository, session) ?? {};
    if (hasRunner(readQueue(repository, session))) changeQueue(writer, session, () => ({ stop: "cancel" }));
    else if (!running) state.wasRunning = false;
    else if (running.activity.watch !== "ends" || (owner && !Bun.deepEquals(owner, ownerOf(owner.pid)))) {
      throw new UserError(
        "busy",
        `Turn ${running.number} runs in a process of ${running.agent} that mendcode cannot stop from here.`,
        "Interrupt it there.",
      );
    } else if (owner) signalProcess(owner.pid, "SIGTERM");
    else endTurn(runningTurns, journal, { outcome: "cancelled", conversation: conversationOf() });
    journal.commit(writer);
    return state;
  });
  const waited = await waitForSession(workspace, session, { timeoutMs: CANCEL_TIMEOUT_MS });
  const last = waited.last && waited.last.turn >= before.firstAffected ? waited.last : undefined;
  return { ...waited, last, wasRunning: before.wasRunning };
}
