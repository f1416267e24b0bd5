/** Purging what has not been recorded yet: drafts, queued prompts, and the conversation of a turn that crashed. */

import { listIfPresent, readIfPresent, removeIfPresent } from "../../git/base/disk";
import { basename } from "../../git/platform/paths";
import type { UserMessage } from "../model/messages";
import { turnFolder } from "../store/checkpoint";
import { sessionDraft, type Unsent } from "../store/local";
import { changeQueue, readQueue, sessionQueue } from "../store/queue-state";
import { findOriginal, keepUnsent, unsentFolder } from "../store/unsent";
import type { LockedWorkspace, Workspace } from "../store/workspace";
import type { Scrubber } from "./purge/scrubber";

export interface UnsentPurge {
  /** How many prompts hold what is purged. */
  prompts: number;
  /** The names of the local state that `apply` writes anew. */
  names: string[];
  apply(): void;
}

/** Undefined if the prompt holds nothing to purge. An attachment that holds any is dropped whole. */
function scrubbed(
  { repository }: Workspace,
  session: string,
  prompt: Unsent,
  scrubber: Scrubber,
): UserMessage | undefined {
  const before = findOriginal(repository, session, prompt) ?? { text: prompt.text, attachments: [] };
  const isPurged = (name: string) =>
    scrubber.name(name) !== name || scrubber.paths.some((path) => basename(path) === name);
  const attachments = before.attachments.filter(({ name, content }) => !isPurged(name) && !scrubber.isIn(content));
  const text = scrubber.text(before.text);
  return text === before.text && attachments.length === before.attachments.length ? undefined : { text, attachments };
}

export function planUnsentPurge(workspace: LockedWorkspace, session: string, scrubber: Scrubber): UnsentPurge {
  const { repository } = workspace;
  const { text, ...draft } = sessionDraft.read(repository, session) ?? {};
  const newDraft = text === undefined ? undefined : scrubbed(workspace, session, { ...draft, text }, scrubber);
  const { entries } = readQueue(repository, session);
  const newPrompts = entries.map(({ prompt }) => scrubbed(workspace, session, prompt, scrubber));
  const changed = newPrompts.filter(Boolean).length;
  return {
    prompts: changed + (newDraft ? 1 : 0),
    names: [...(newDraft ? [sessionDraft.name(session)] : []), ...(changed > 0 ? [sessionQueue.name(session)] : [])],
    apply() {
      const keep = (message: UserMessage) => keepUnsent(workspace, session, message);
      const keptDraft = newDraft ? keep(newDraft) : draft;
      const kept = entries.map((entry, at) => ({
        ...entry,
        prompt: newPrompts[at] ? keep(newPrompts[at]) : entry.prompt,
      }));
      if (newDraft) sessionDraft.write(workspace, session, { ...keptDraft, isParked: draft.isParked });
      if (changed > 0) changeQueue(workspace, session, () => ({ entries: kept }));
      // The old originals go, and with them any that a crash left without a prompt.
      const folder = unsentFolder(repository, session);
      const turn = turnFolder(repository, session);
      const needed = [
        turn,
        ...[keptDraft, ...kept.map(({ prompt }) => prompt)].map((it) => `${folder}/${it.original}`),
      ];
      for (const name of listIfPresent(folder))
        if (!needed.includes(`${folder}/${name}`)) removeIfPresent(`${folder}/${name}`);
      for (const name of listIfPresent(turn))
        if (scrubber.isIn(readIfPresent(`${turn}/${name}`) ?? Buffer.alloc(0))) removeIfPresent(`${turn}/${name}`);
    },
  };
}
