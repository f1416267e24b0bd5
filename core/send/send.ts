/** Every prompt goes through its session's queue. Whoever finds nobody draining that queue does so. */

import { UserError } from "../base/errors";
import { ownerOf } from "../base/processes";
import type { Policy } from "../config/schema";
import { citedPullRequest } from "../context/pull-request";
import type { UserMessage } from "../model/messages";
import type { TurnSummary } from "../query/turn-summary";
import { CONVERSATION_ID, threadsToSend } from "../recall/threads";
import { requireIdle } from "../record/abandoned";
import { locked } from "../record/lock";
import { RunningTurns } from "../record/running-turns";
import { startSession } from "../record/turns";
import { adoptSession, currentSessionId } from "../store/local";
import {
  type Choice,
  canJoin,
  changeQueue,
  hasRunner,
  isSameChoice,
  type Queue,
  type QueuedPrompt,
  readQueue,
  withEntry,
} from "../store/queue-state";
import { requireSession } from "../store/sessions";
import { keepUnsent } from "../store/unsent";
import type { LockedWorkspace } from "../store/workspace";
import { reopened, shortId, type Workspace } from "../store/workspace";
import { choose, loadAgent } from "./agents";
import { locateSession, waitForSession } from "./control";
import { drainQueue } from "./drain";
import { findRequest, requestOf } from "./request-id";
import type { Observer } from "./turn";

export interface SendRequest extends Partial<Choice> {
  message: UserMessage;
  /** Without one, the worktree's current session, or a new one if it has none. */
  session?: string;
  isNew?: boolean;
  /** What to do if a turn is running. Without one, the config's, or the best that the agent can take. */
  policy?: Policy;
  allow?: QueuedPrompt["allow"];
  requestId?: string;
  /** If another process is running the session, wait for the answer too. */
  waits?: boolean;
  /** The user has not written or seen the text, so a `@thread:` in it opens nothing. */
  isRelayed?: boolean;
}

/** A prompt that is in a queue, or has been. */
export interface Ticket {
  workspace: Workspace;
  session: string;
  id: string;
  /** This process is now the queue's runner, and has to `redeem` the ticket. */
  isRunner: boolean;
  isRepeat?: boolean;
  /** The queue as the prompt entered it. Another process may take the prompt at once. */
  entries?: QueuedPrompt[];
}

export interface Sent {
  session: string;
  /** The turn that answered the prompt. Undefined while it is in the queue. */
  answer?: TurnSummary;
  queued?: { entry: QueuedPrompt; position: number; isHeld: boolean; joinsTurn: boolean };
  /** Every turn that this call ran. */
  turns: TurnSummary[];
  /** How many prompts are left in a queue that is held. */
  held: number;
  isRepeat?: boolean;
}

export function requireText(text: string): void {
  if (text.trim() === "") throw new UserError("invalid_input", "The prompt is empty.", "Say what the agent should do.");
}

/** True or undefined, as a queued prompt stores it. */
export function citesPullRequest({ repository }: Workspace, session: string, text: string): true | undefined {
  return citedPullRequest(requireSession(repository, session).state, text) && true;
}

/** What makes this process the runner. Only for a queue that has none. */
export function claim(
  workspace: LockedWorkspace,
  session: string,
  next: (Choice & Pick<QueuedPrompt, "allow">) | undefined,
): Partial<Queue> {
  const runningTurns = new RunningTurns(workspace);
  const journal = runningTurns.open(session) ?? requireSession(workspace.repository, session);
  requireIdle(runningTurns, journal, "--new sends to a session of its own.");
  return {
    runner: ownerOf(process.pid),
    stop: undefined,
    choice: next && { agent: next.agent, model: next.model },
    allow: next?.allow,
  };
}

/** A retry sends nothing new, but it does release a queue in which its first attempt is held. */
async function repeat(here: Workspace, known: Pick<Ticket, "session" | "id">): Promise<Ticket> {
  const { workspace, session } = await locateSession(here, known.session);
  return locked(workspace, (writer) => {
    const queue = readQueue(workspace.repository, session);
    const isRunner = !hasRunner(queue) && queue.entries.some(({ id }) => id === known.id);
    if (isRunner) changeQueue(writer, session, () => claim(writer, session, queue.entries[0]));
    return { ...known, workspace, isRunner, isRepeat: true };
  });
}

function newSession(workspace: LockedWorkspace): string {
  const journal = startSession(workspace);
  adoptSession(workspace, journal.id);
  journal.commit(workspace);
  return journal.id;
}

/** Checks a prompt and puts it in its session's queue. */
export async function enqueue(here: Workspace, asked: SendRequest): Promise<Ticket> {
  const { message, isNew, allow = [] } = asked;
  requireText(message.text);
  const name = isNew ? undefined : (asked.session ?? currentSessionId(here.repository));
  const located = name === undefined ? undefined : await locateSession(here, name);
  const workspace = located?.workspace ?? here;
  const { repository, config, host } = workspace;
  const request = requestOf(asked.requestId, message);
  const earlier = () => findRequest(workspace, request, asked.session && located?.session);
  const known = earlier();
  if (known) return repeat(here, known);
  const threads = asked.isRelayed ? undefined : threadsToSend(workspace, message.text);
  for (const id of threads?.filter((it) => CONVERSATION_ID.test(it)) ?? [])
    await (await import("../recall/unrecorded")).withUnrecorded(workspace, id, () => ({}));
  const choice = await choose(workspace, located && requireSession(repository, located.session), asked);
  const agent = await loadAgent(config, choice.agent);
  await agent.check(workspace, choice.model, message);
  const ticket = locked(workspace, (writer): Ticket | undefined => {
    if (earlier()) return undefined;
    const session = located?.session ?? ((!isNew && currentSessionId(repository)) || newSession(writer));
    const queue = readQueue(repository, session);
    const isRunner = !hasRunner(queue);
    const claimed = isRunner ? claim(writer, session, queue.entries[0] ?? { ...choice, allow }) : {};
    const usual =
      config.send.policy ?? (agent.canSteer && isSameChoice(choice, queue.choice) ? "after-tools" : undefined);
    const policy = asked.policy ?? (isRunner ? undefined : usual) ?? "after-response";
    const prompt = keepUnsent(workspace, session, message);
    const id = `q${shortId(host).slice(0, 7)}`;
    const entry: QueuedPrompt = {
      id,
      at: host.now(),
      prompt,
      ...choice,
      policy,
      allow: [...new Set(allow)].sort(),
      request,
      threads,
      citesPullRequest: citesPullRequest(workspace, session, message.text),
    };
    const stop = queue.stop ?? (policy === "immediate" ? "restart" : undefined);
    const entries = withEntry(queue.entries, entry);
    changeQueue(writer, session, () => ({ stop, ...claimed, entries, kept: queue.kept && choice }));
    return { workspace, session, id, isRunner, entries };
  });
  return ticket ?? enqueue(here, asked);
}

/** Runs the queue if the ticket says to, and reports what became of its prompt. */
export async function redeem(ticket: Ticket, observer: Observer, { waits = false, isOwn = true } = {}): Promise<Sent> {
  const { session, id, isRunner, isRepeat } = ticket;
  const turns = isRunner ? await drainQueue(ticket.workspace, session, observer, isOwn ? id : undefined) : [];
  const workspace = await reopened(ticket.workspace);
  const receipt = () => readQueue(workspace.repository, session).receipts.find((sent) => sent.id === id);
  let answer: TurnSummary | undefined;
  if (isRunner) answer = turns.find(({ turn }) => turn === receipt()?.turn);
  else if (waits || (isRepeat && receipt()))
    answer = (await waitForSession(workspace, session, { prompt: id, signal: observer.signal })).last;
  const queue = readQueue(workspace.repository, session);
  const isHeld = !hasRunner(queue);
  const wasTaken = !answer && queue.receipts.some((sent) => sent.id === id);
  const entries = (wasTaken && ticket.entries) || queue.entries;
  const entry = entries.find((waiting) => waiting.id === id);
  const joinsTurn = !!entry && canJoin(entry, queue) && (await loadAgent(workspace.config, entry.agent)).canSteer;
  const queued = entry && { entry, position: entries.indexOf(entry) + 1, isHeld: isHeld && !wasTaken, joinsTurn };
  return { session, answer, queued, turns, held: isHeld ? queue.entries.length : 0, isRepeat };
}

/** Runs a prompt as a turn, then whatever has been queued meanwhile. If the session is at work, only queues it. */
export async function send(here: Workspace, request: SendRequest, observer: Observer = {}): Promise<Sent> {
  return redeem(await enqueue(here, request), observer, { waits: request.waits });
}
