/** A hook that could not get the lock: it spools its signal, and answers the agent from history as it stands. */
import { adviceOnHolder, lockHolder, nameHolder } from "../../git/repository/lock";
import type { Recorder, Reply, Signal } from "../agents/shared/adapter";
import { unlessDamaged } from "../base/errors";
import { briefing } from "../context/briefing";
import { memoryOf } from "../context/memory";
import type { Call } from "../model/calls";
import { Journal } from "../store/journal";
import { agentBinding, bindingKey } from "../store/local";
import { newestEntry, type SpooledConversation } from "../store/spool";
import type { Workspace } from "../store/workspace";
import { runningRoots } from "./across-worktrees";
import { sessionWaitingFor } from "./bind-session";
import { callOf } from "./call";
import { mayBelongToQueuedPrompt } from "./decide";
import { briefingRoom, commandIn, mentionsThreads } from "./deliver";
import { waitingContext } from "./driven-signal";
import type { SignalEvent } from "./event";
import { isDenied, READ_ONLY } from "./read-only";
import { agentProcess } from "./recorder";
import { spoolEvent } from "./spool-event";

function openJournal({ repository }: Workspace, session: string | undefined): Journal | undefined {
  return unlessDamaged(() => Journal.open(repository, session ?? ""));
}

/** What history knows of a conversation that is new to the spool. */
function fromHistory(
  workspace: Workspace,
  { agent, signal }: SignalEvent,
  others: readonly SpooledConversation[],
): SpooledConversation {
  const { repository } = workspace;
  const { nativeId } = signal;
  const bound = openJournal(workspace, agentBinding.read(repository, bindingKey(repository, agent, nativeId))?.session);
  const waiting = bound || signal.type !== "prompt" ? undefined : sessionWaitingFor(repository, agent);
  const isTaken = others.some(({ session, promptedIn }) => promptedIn && session === waiting);
  return {
    agent,
    nativeId,
    roots: runningRoots(workspace, agent, signal),
    session: bound?.id ?? (isTaken ? undefined : waiting),
    openCalls: bound?.state.running?.activity.open ?? [],
  };
}

function openCallsAfter({ repository }: Workspace, open: Call[], { signal, receivedAt }: SignalEvent): Call[] {
  if (signal.type === "stop" || signal.type === "exit") return [];
  if (!("call" in signal)) return open;
  const others = open.filter(({ id }) => id !== signal.call.id);
  if (signal.type === "after_call") return others;
  return [...others, { ...callOf(repository, signal, receivedAt), announcedAt: receivedAt }];
}

/** An agent may log a row a moment after its hook has begun. The adapter waits for those that the recorder will need. */
function awaitRows(adapter: Recorder, signal: Signal): void {
  const { log, promptId } = signal;
  if (!log || !promptId) return;
  if (mayBelongToQueuedPrompt(signal, undefined)) adapter.findPrompt?.(log, undefined, promptId);
  if (signal.type === "stop" && signal.reply)
    adapter.readLog?.(log, { from: undefined, promptId, awaited: signal.reply });
}

/** Only a conversation's first prompt in the spool gets one, since history has nothing new to tell the later ones. */
function briefingFor(
  workspace: Workspace,
  adapter: Recorder,
  event: SignalEvent,
  known: SpooledConversation,
): { briefing: string | undefined; toldOf?: number[] } | undefined {
  const { repository, config } = workspace;
  const { signal, sending } = event;
  if (signal.type !== "prompt" || known.promptedIn || commandIn(signal)) return undefined;
  const journal = openJournal(workspace, known.session);
  const [sender] = sending?.split(":") ?? [];
  if (sender) {
    const isSenders = known.session === undefined || known.session === sender;
    return isSenders ? { briefing: waitingContext(repository, sender) } : undefined;
  }
  if (!journal || (signal.promptId && journal.state.running?.promptId === signal.promptId)) return undefined;
  const binding = agentBinding.read(repository, bindingKey(repository, adapter.name, signal.nativeId));
  const memory = memoryOf(journal, binding ?? { session: journal.id, last: 0 });
  return {
    briefing: briefing(journal, memory, config, briefingRoom(adapter, signal)),
    toldOf: memory.missed.map(({ number }) => number),
  };
}

/** Why something that needs the lock was not done, and what to do about it. */
export function lockedOut({ repository }: Workspace): string {
  const holder = lockHolder(repository);
  return `The repository is locked by ${nameHolder(holder)}. ${adviceOnHolder(holder)}`;
}

export async function spoolSignal(
  workspace: Workspace,
  adapter: Recorder,
  event: SignalEvent,
): Promise<Reply | undefined> {
  const { repository } = workspace;
  const { agent, signal } = event;
  if (isDenied(workspace, agent, signal)) return { deny: READ_ONLY };
  const isThis = (it: SpooledConversation) => it.agent === agent && it.nativeId === signal.nativeId;
  const spooled = newestEntry(repository)?.conversations ?? [];
  const known = spooled.find(isThis) ?? fromHistory(workspace, event, spooled);
  const told = unlessDamaged(() => briefingFor(workspace, adapter, event, known));
  const owner = agentProcess(signal);
  const roots = [...new Set([...known.roots, repository.root, signal.cwd])];
  awaitRows(adapter, signal);
  await spoolEvent(workspace, {
    event: { ...event, spooled: { owner, ...told } },
    roots,
    update(conversations) {
      const before = conversations.find(isThis) ?? known;
      const after: SpooledConversation = {
        ...before,
        roots: signal.type === "stop" ? [] : roots,
        owner,
        log: signal.log ?? before.log,
        openCalls: openCallsAfter(workspace, before.openCalls, event),
        promptedIn: signal.type === "prompt" && !commandIn(signal) ? repository.worktreeKey : before.promptedIn,
      };
      return [...conversations.filter((it) => !isThis(it)), after];
    },
  });
  const noThreads = mentionsThreads(signal)
    ? `mendcode attached no thread. Tell the user: ${lockedOut(workspace)}`
    : "";
  const context = `${told?.briefing ?? ""}\n${noThreads}`.trim();
  return context ? { context } : undefined;
}
