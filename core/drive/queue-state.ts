/** A session's queue as it is stored, and the rules for its order. Writers hold the repository's lock. */
import * as z from "zod/mini";
import type { Repository } from "../../git/repository";
import { POLICIES } from "../config/schema";
import { mayBeAlive } from "../record/processes";
import { LocalState, Owner, Unsent } from "../store/local";
import type { Workspace } from "../workspace";

export const PERMISSIONS = ["write", "command", "session"] as const;
/** How many sent prompts a retry can still find. */
const RECEIPTS = 200;
/** How often a process looks for what another has changed. */
export const POLL_MS = 50;

const Choice = z.object({ agent: z.string(), model: z.optional(z.string()) });
export type Choice = z.infer<typeof Choice>;

/** Hashes of a request's id, and of what it asked. */
const Request = z.object({ id: z.string(), content: z.string() });

const Entry = z.object({
  id: z.string(),
  at: z.number(),
  prompt: Unsent,
  ...Choice.shape,
  policy: z.enum(POLICIES),
  allow: z.array(z.enum(PERMISSIONS)),
  request: z.optional(Request),
  /** The sessions that the user mentioned in it. */
  threads: z.optional(z.array(z.string())),
});
export type Entry = z.infer<typeof Entry>;

const Queue = z.looseObject({
  entries: z.array(Entry),
  /** Handed to the running turn, whose model may not have got them yet. */
  joining: z.optional(z.array(Entry)),
  /** The process that drains it. */
  runner: z.optional(Owner),
  /** What the processes of the runner's turn carry in their environment. */
  mark: z.optional(z.string()),
  /** What the runner is asked to do to its turn. */
  stop: z.optional(z.enum(["cancel", "restart"])),
  /** Those of the newest turn that was sent. */
  choice: z.optional(Choice),
  allow: z.optional(Entry.shape.allow),
  /** The turn that each sent prompt went into, oldest first. */
  receipts: z.array(z.object({ id: z.string(), turn: z.number(), request: z.optional(Request) })),
});
export type Queue = z.infer<typeof Queue>;

/** By session id. With entries and no runner, it is held. */
export const sessionQueue = new LocalState("queues", Queue);

export const RELEASED = { runner: undefined, mark: undefined, stop: undefined };

export function readQueue(repository: Repository, session: string): Queue {
  const queue = sessionQueue.read(repository, session) ?? { entries: [], receipts: [] };
  return queue.joining && !hasRunner(queue) ? { ...queue, ...withUnread(queue, queue.joining) } : queue;
}

export function changeQueue(workspace: Workspace, session: string, change: (queue: Queue) => Partial<Queue>): Queue {
  const before = readQueue(workspace.repository, session);
  const after = { ...before, ...change(before) };
  sessionQueue.write(workspace, session, after);
  return after;
}

export function hasRunner({ runner }: Queue): boolean {
  return runner !== undefined && mayBeAlive(runner);
}

/** One that interrupts goes first, and a steered one ahead of all that wait for the response. */
export function withEntry(entries: readonly Entry[], entry: Entry): Entry[] {
  const others = entries.filter(({ id }) => id !== entry.id);
  if (entry.policy === "immediate") return [entry, ...others];
  const at = entry.policy === "after-tools" ? others.findIndex(({ policy }) => policy === "after-response") : -1;
  return others.toSpliced(at < 0 ? others.length : at, 0, entry);
}

export function isSameChoice(a: Choice, b: Choice | undefined): boolean {
  return a.agent === b?.agent && a.model === b.model;
}

/** An agent takes its own command, and a thread's digest, only at the start of a turn's input. */
function isPlain({ prompt, threads }: Entry): boolean {
  return !threads && !/^\/[\w:-]+(?:\s|$)/.test(prompt.text);
}

/** Whether the newest turn could take it in. One that was allowed more than that turn needs its own. */
export function canJoin(entry: Entry, { choice, allow = [] }: Queue): boolean {
  const isCovered = entry.allow.every((kind) => allow.includes(kind));
  return entry.policy === "after-tools" && isPlain(entry) && isSameChoice(entry, choice) && isCovered;
}

/** The prompts that start the next turn. */
export function nextBatch([first, ...later]: readonly Entry[]): Entry[] {
  if (!first) return [];
  const end = later.findIndex(
    (entry) =>
      !(isPlain(first) && isPlain(entry) && isSameChoice(first, entry) && Bun.deepEquals(first.allow, entry.allow)),
  );
  return [first, ...later.slice(0, end < 0 ? undefined : end)];
}

export function withSent({ entries, receipts }: Queue, sent: readonly Entry[], turn: number): Partial<Queue> {
  return {
    entries: entries.filter((entry) => !sent.some(({ id }) => id === entry.id)),
    receipts: [...receipts, ...sent.map(({ id, request }) => ({ id, turn, request }))].slice(-RECEIPTS),
  };
}

/** Ends the joining. The prompts that the model never got wait again, behind only those that interrupt. */
export function withUnread({ entries, receipts }: Queue, unread: readonly Entry[]): Partial<Queue> {
  const at = entries.findIndex(({ policy }) => policy !== "immediate");
  return {
    joining: undefined,
    entries: entries.toSpliced(at < 0 ? entries.length : at, 0, ...unread),
    receipts: receipts.filter((receipt) => !unread.some(({ id }) => id === receipt.id)),
  };
}
