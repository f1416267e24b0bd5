/** A session's queue as it is stored, and the rules for its order. */

import * as is from "../../git/base/schema";
import type { Repository } from "../../git/repository/repository";
import { mayBeAlive, Owner } from "../base/processes";
import { POLICIES } from "../config/schema";
import { LocalState, Unsent } from "./local";
import type { LockedWorkspace } from "./workspace";

export const PERMISSIONS = ["write", "command", "session", "conversation"] as const;
/** How many sent prompts a retry can still find. */
const RECEIPTS = 200;
/** How often a process looks for what another has changed. */
export const POLL_MS = 50;

const Choice = is.object({ agent: is.string(), model: is.optional(is.string()) });
export type Choice = is.Infer<typeof Choice>;

/** Hashes of a request's id, and of what it asked. */
const Request = is.object({ id: is.string(), content: is.string() });

const QueuedPrompt = is.object({
  id: is.string(),
  at: is.number(),
  prompt: Unsent,
  ...Choice.shape,
  policy: is.oneOf(POLICIES),
  allow: is.array(is.oneOf(PERMISSIONS)),
  request: is.optional(Request),
  /** The sessions that the user mentioned in it. */
  threads: is.optional(is.array(is.string())),
  /** True or absent. It names the session's pull request. */
  citesPullRequest: is.optional(is.boolean()),
});
export type QueuedPrompt = is.Infer<typeof QueuedPrompt>;

const Queue = is.looseObject({
  entries: is.array(QueuedPrompt),
  /** Handed to the running turn, whose model may not have got them yet. */
  joining: is.optional(is.array(QueuedPrompt)),
  /** The process that is sending the queue's prompts. */
  runner: is.optional(Owner),
  /** What the processes of the runner's turn carry in their environment. */
  mark: is.optional(is.string()),
  /** What the runner is asked to do to its turn. */
  stop: is.optional(is.oneOf(["cancel", "restart"])),
  /** The agent and model of the newest turn that was sent. `allow` holds its permissions. */
  choice: is.optional(Choice),
  allow: is.optional(QueuedPrompt.shape.allow),
  /** What `session model` has set, or a later prompt has named. The next prompt goes by this in place of `choice`. */
  kept: is.optional(Choice),
  /** The turn that each sent prompt went into, oldest first. */
  receipts: is.array(is.object({ id: is.string(), turn: is.number(), request: is.optional(Request) })),
});
export type Queue = is.Infer<typeof Queue>;

/** By session id. A queue that has entries but no runner is held: nothing is sent until the user resumes it. */
export const sessionQueue = new LocalState("queues", Queue);

export const RELEASED = { runner: undefined, mark: undefined, stop: undefined };

export function readQueue(repository: Repository, session: string): Queue {
  const queue = sessionQueue.read(repository, session) ?? { entries: [], receipts: [] };
  return queue.joining && !hasRunner(queue) ? { ...queue, ...withUnread(queue, queue.joining) } : queue;
}

export function changeQueue(
  workspace: LockedWorkspace,
  session: string,
  change: (queue: Queue) => Partial<Queue>,
): Queue {
  const before = readQueue(workspace.repository, session);
  const after = { ...before, ...change(before) };
  sessionQueue.write(workspace, session, after);
  return after;
}

export function hasRunner({ runner }: Queue): boolean {
  return runner !== undefined && mayBeAlive(runner);
}

/** Puts a prompt in its place: `immediate` first, `after-tools` ahead of any `after-response`, and others last. */
export function withEntry(entries: readonly QueuedPrompt[], entry: QueuedPrompt): QueuedPrompt[] {
  const others = entries.filter(({ id }) => id !== entry.id);
  if (entry.policy === "immediate") return [entry, ...others];
  const at = entry.policy === "after-tools" ? others.findIndex(({ policy }) => policy === "after-response") : -1;
  return others.toSpliced(at < 0 ? others.length : at, 0, entry);
}

export function isSameChoice(a: Choice, b: Choice | undefined): boolean {
  return a.agent === b?.agent && a.model === b.model;
}

/**
 * False for a prompt that needs a turn of its own: a slash command, or one that mentions other sessions or the pull
 * request. An agent takes the command, or what is attached for a mention, only at the start of a turn.
 */
function isPlain({ prompt, threads, citesPullRequest }: QueuedPrompt): boolean {
  return !threads && !citesPullRequest && !/^\/[\w:-]+(?:\s|$)/.test(prompt.text);
}

/** Whether the prompt can join the running turn. A prompt with more permissions than that turn needs its own. */
export function canJoin(entry: QueuedPrompt, { choice, allow = [] }: Queue): boolean {
  const isCovered = entry.allow.every((kind) => allow.includes(kind));
  return entry.policy === "after-tools" && isPlain(entry) && isSameChoice(entry, choice) && isCovered;
}

/** The prompts that start the next turn. */
export function nextBatch([first, ...later]: readonly QueuedPrompt[]): QueuedPrompt[] {
  if (!first) return [];
  const end = later.findIndex(
    (entry) =>
      !(isPlain(first) && isPlain(entry) && isSameChoice(first, entry) && Bun.deepEquals(first.allow, entry.allow)),
  );
  return [first, ...later.slice(0, end < 0 ? undefined : end)];
}

export function withSent({ entries, receipts }: Queue, sent: readonly QueuedPrompt[], turn: number): Partial<Queue> {
  return {
    entries: entries.filter((entry) => !sent.some(({ id }) => id === entry.id)),
    receipts: [...receipts, ...sent.map(({ id, request }) => ({ id, turn, request }))].slice(-RECEIPTS),
  };
}

/** Empties `joining`. The prompts that the model never got go back in the queue, behind only the `immediate` ones. */
export function withUnread({ entries, receipts }: Queue, unread: readonly QueuedPrompt[]): Partial<Queue> {
  const at = entries.findIndex(({ policy }) => policy !== "immediate");
  return {
    joining: undefined,
    entries: entries.toSpliced(at < 0 ? entries.length : at, 0, ...unread),
    receipts: receipts.filter((receipt) => !unread.some(({ id }) => id === receipt.id)),
  };
}
