/** Which session an agent's new conversation is recorded in. */
import type { Repository } from "../../git/repository/repository";
import { unlessDamaged } from "../base/errors";
import type { SessionState } from "../model/state";
import type { RunningTurns } from "../record/running-turns";
import { startSession } from "../record/turns";
import { forkOfWorktree } from "../store/fork-worktree";
import { Journal } from "../store/journal";
import { agentBinding, currentSessionId, worktreeState } from "../store/local";

type Candidate = Pick<SessionState, "id" | "parent" | "isKept" | "nextNumber" | "readOnly" | "running">;

export interface WorktreeSessions {
  current?: Candidate;
  /** The session that was current before it. */
  previous?: Candidate;
  /** `resume` has started this agent for the current session. */
  isAwaited: boolean;
}

/** A fork, or a session made by `session new`, that has no turn of its own yet. */
function isUnused({ parent, isKept, nextNumber }: Candidate): boolean {
  return Boolean(parent || isKept) && nextNumber === (parent?.atTurn ?? 0) + 1;
}

/** The id of the session that is waiting for a conversation. Undefined if the conversation needs a new one. */
export function waitingSession({ current, previous, isAwaited }: WorktreeSessions): string | undefined {
  if (!current) return undefined;
  if (isAwaited || isUnused(current)) return current.id;
  // The user forked a running session read-only, for a side question, and the parent's next prompt made the parent
  // current again. The question still has to go to the fork, or its agent would be allowed to write.
  const isSideQuestion = current.running && previous?.readOnly && previous.parent?.session === current.id;
  return isSideQuestion && isUnused(previous) ? previous.id : undefined;
}

function worktreeSessions(
  repository: Repository,
  agent: string,
  open: (id: string) => Journal | undefined,
): WorktreeSessions {
  const worktree = worktreeState.read(repository, repository.worktreeKey);
  const current = open(currentSessionId(repository) ?? "")?.state;
  const previous = current?.running && open(worktree?.previous ?? "")?.state;
  return {
    current,
    previous,
    isAwaited: worktree?.awaited?.agent === agent && worktree.awaited.session === current?.id,
  };
}

/** The session that `bindSession` would choose, unless it would start one. It needs no lock. */
export function sessionWaitingFor(repository: Repository, agent: string): string | undefined {
  return waitingSession(worktreeSessions(repository, agent, (id) => unlessDamaged(() => Journal.open(repository, id))));
}

export function bindSession(runningTurns: RunningTurns, agent: string, key: string): Journal {
  const { workspace } = runningTurns;
  const { repository } = workspace;
  const worktree = worktreeState.read(repository, repository.worktreeKey);
  const sessions = worktreeSessions(repository, agent, (id) => runningTurns.openIfSound(id));
  if (worktree && sessions.isAwaited)
    worktreeState.write(workspace, repository.worktreeKey, { ...worktree, awaited: undefined });
  const journal =
    runningTurns.openIfSound(waitingSession(sessions) ?? "") ??
    startSession(workspace, forkOfWorktree(repository.location)?.readOnly);
  agentBinding.write(workspace, key, { session: journal.id, last: 0 });
  return journal;
}
