/** What the user can do to prompts that wait. A prompt is named by its place in the queue, or by its id. */

import { UserError } from "../base/errors";
import type { Policy } from "../config/schema";
import { threadsToSend } from "../recall/threads";
import { locked } from "../record/lock";
import { changeQueue, hasRunner, type Queue, type QueuedPrompt, readQueue, withEntry } from "../store/queue-state";
import { findOriginal, forgetOriginal, keepUnsent } from "../store/unsent";
import type { LockedWorkspace, Workspace } from "../store/workspace";
import { citesPullRequest, claim, requireText, type Ticket } from "./send";

/** A session, in the worktree where it lives. */
export interface Located {
  workspace: Workspace;
  session: string;
}

export function findEntry({ entries }: Queue, name: string): QueuedPrompt {
  const entry = /^\d+$/.test(name) ? entries[Number(name) - 1] : entries.find(({ id }) => id === name);
  if (entry) return entry;
  throw new UserError(
    "not_found",
    entries.length === 0 ? "The queue is empty." : `The queue has no prompt ${name}.`,
    "It may have been sent already. `mendcode queue` lists those that wait.",
  );
}

function changeEntry(
  { workspace, session }: Located,
  name: string,
  change: (entry: QueuedPrompt, queue: Queue, writer: LockedWorkspace) => Partial<Queue>,
): QueuedPrompt {
  return locked(workspace, (writer) => {
    const entry = findEntry(readQueue(workspace.repository, session), name);
    const { entries } = changeQueue(writer, session, (queue) => change(entry, queue, writer));
    const changed = entries.find(({ id }) => id === entry.id);
    if (changed?.prompt.original !== entry.prompt.original) forgetOriginal(workspace.repository, session, entry.prompt);
    return changed ?? entry;
  });
}

export function editPrompt(located: Located, name: string, text: string): QueuedPrompt {
  const { workspace, session } = located;
  requireText(text);
  const threads = threadsToSend(workspace, text);
  return changeEntry(located, name, (entry, { entries }) => {
    const attachments = findOriginal(workspace.repository, session, entry.prompt)?.attachments ?? [];
    const prompt = keepUnsent(workspace, session, { text, attachments });
    const edited = { ...entry, prompt, threads, citesPullRequest: citesPullRequest(workspace, session, text) };
    return { entries: entries.map((other) => (other.id === entry.id ? edited : other)) };
  });
}

/** A prompt that is moved behind one that waits for the turn's end has to wait too, or it would overtake that one. */
export function movePrompt(located: Located, name: string, position: number): QueuedPrompt {
  return changeEntry(located, name, (entry, { entries }) => {
    const moved = entries.filter(({ id }) => id !== entry.id).toSpliced(position - 1, 0, entry);
    const firstWaiting = moved.findIndex(({ policy }) => policy === "after-response");
    return {
      entries: moved.map((it, at) =>
        firstWaiting >= 0 && at > firstWaiting ? { ...it, policy: "after-response" } : it,
      ),
    };
  });
}

export function dropPrompt(located: Located, name: string): QueuedPrompt {
  return changeEntry(located, name, (entry, { entries }) => ({ entries: entries.filter(({ id }) => id !== entry.id) }));
}

export function dropAllPrompts({ workspace, session }: Located): QueuedPrompt[] {
  return locked(workspace, (writer) => {
    const { entries } = readQueue(workspace.repository, session);
    changeQueue(writer, session, () => ({ entries: [] }));
    for (const { prompt } of entries) forgetOriginal(workspace.repository, session, prompt);
    return entries;
  });
}

/** Gives a prompt another policy. With `releases`, a held queue gets this process as its runner. */
export function promote(located: Located, name: string, policy: Policy | undefined, releases: boolean): Ticket {
  const { workspace, session } = located;
  let isRunner = false;
  let entries: QueuedPrompt[] = [];
  const { id } = changeEntry(located, name, (entry, queue, writer) => {
    entries = policy ? withEntry(queue.entries, { ...entry, policy }) : queue.entries;
    if (hasRunner(queue)) return { entries, stop: queue.stop ?? (policy === "immediate" ? "restart" : undefined) };
    isRunner = releases;
    return { entries, ...(releases && claim(writer, session, entries[0])) };
  });
  return { workspace, session, id, isRunner, entries };
}
