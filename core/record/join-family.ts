/**
 * Makes the session of a conversation that was forked inside its agent a fork of the session that it came from. That is
 * done as its first turn ends, since Claude Code writes a fork's log only after the first hooks. Until then the session
 * stands alone. Its journal is then written anew on top of what it inherits, and takes effect with the turn's end.
 *
 *   1 ── 2 ── 3      the parent            1 ── 2 ── 3
 *   start ── 1'      the fork, at 2   →         └─── edits ── 3'
 *
 * No file has moved, so the result is that of `fork --keep-files`: here the fork keeps the files of turn 3.
 */
import { Repository } from "../../git/repository/repository";
import { sameSnapshot } from "../../git/snapshot/snapshot";
import { snapshotOf } from "../../git/snapshot/view";
import { findAdapter } from "../agents/registry";
import { unlessDamaged } from "../base/errors";
import { conversationsOf, type KnownConversation } from "../context/memory";
import type { Conversation } from "../model/conversation";
import type { Event, EventOf } from "../model/events";
import { isNewFork, type RunningTurn } from "../model/state";
import { writeEdits } from "../store/edits";
import { ancestorsOf, forkTitle } from "../store/family";
import { isFetched, markFetched } from "../store/fetched-sessions";
import { renumberGrants } from "../store/grants";
import { Journal } from "../store/journal";
import { readEvents } from "../store/journal-events";
import { agentBinding, sessionHome } from "../store/local";
import { renumberRecord } from "../store/protected-changes";
import { SecretNumbers } from "../store/secret-numbers";
import { listSessions, locationElsewhere } from "../store/sessions";
import type { LockedWorkspace } from "../store/workspace";
import { ensureIdentity } from "../store/worktree-identity";
import { changedByGit } from "./base-commit";
import { type FilesAtFork, filesAtFork, noteTurnInFiles, showFork } from "./files-at-fork";
import { bindingsOf, type ForkSource, findForkSource } from "./fork-source";

/** How a turn is to end, whether or not its session has joined a family. */
export interface Joining {
  /** Without the history, if the session has inherited that. */
  conversation: Conversation;
  /** Call it after the journal's commit. No worktree may name the fork as a member before it is one. */
  finish?(): void;
}

/** The workspace in which the session lives. Its turn may be closed from another worktree. */
function homeOf(workspace: LockedWorkspace, id: string): LockedWorkspace | undefined {
  const { repository, host } = workspace;
  if (sessionHome.read(repository, id)?.worktree === repository.worktreeKey) return workspace;
  const location = locationElsewhere(repository, id);
  return location && { ...workspace, repository: new Repository(location, host.env) };
}

/** Whether another session names this one or its turn by number: one that it went on in, or a fork of it. */
function isNamedElsewhere({ repository, id }: Journal, agent: string, nativeId: string): boolean {
  if (bindingsOf(repository, agent, nativeId).length > 1) return true;
  return listSessions(repository).sessions.some(({ state }) => state.parent?.session === id);
}

function sourceOf(journal: Journal, known: KnownConversation, history: unknown[]): ForkSource | undefined {
  const { agent, binding } = known;
  const ancestry = findAdapter(agent)?.ancestryOf?.(history, binding.log);
  const source = ancestry && findForkSource(journal.repository, agent, ancestry);
  return source && !isNamedElsewhere(journal, agent, binding.nativeId ?? "") ? source : undefined;
}

/** What the parent has undone stays undone, or a merge would bring it back. The model is told at its next prompt. */
function inheritance({ turn, line }: ForkSource, { kept }: FilesAtFork, at: number): Event[] {
  const tip = turn.spans[0].commit;
  const turns = line.map((it) => (it.undone ? { ...it, undone: false } : it));
  const inherited: Event = { type: "history_inherited", at, tip, turns, keptTurns: kept.length > 0 ? kept : undefined };
  const undone = line.filter((it) => it.undone);
  if (!undone[0]) return [inherited];
  const group = { turns: undone.map(({ number }) => number), keepFiles: false, tip };
  return [inherited, { type: "undone", at, group, tip: undone[0].spans[0].base }];
}

/** The commit in which the turn begins: the fork's tip, or on top of it the files that the turn found. */
function baseOnTip(home: LockedWorkspace, fork: Journal, begun: RunningTurn, { isUsers }: FilesAtFork): string {
  const { objects } = home.repository;
  const { tip = begun.base } = fork.state;
  const recorded = snapshotOf(objects, tip);
  const found = snapshotOf(objects, begun.base);
  if (!begun.hasSnapshot || sameSnapshot(recorded, found)) return tip;
  const worktree = ensureIdentity(home);
  const byGit = isUsers && unlessDamaged(() => changedByGit(fork, worktree, recorded, found, () => begun.git ?? {}));
  return writeEdits(objects, tip, begun.at, found, {
    cause: isUsers ? "user" : "elsewhere",
    worktree,
    byGit: byGit || [],
  });
}

/** The prompt's secrets were numbered from 1, as the parent's were. They get the numbers after the parent's. */
function renumbered(event: EventOf<"turn_begun">, taken: number): EventOf<"turn_begun"> {
  const shift = (text: string) =>
    text.replace(/‹secret:(\d+)›/g, (marker, number) =>
      Number(number) <= (event.secrets ?? 0) ? `‹secret:${Number(number) + taken}›` : marker,
    );
  return { ...event, prompt: shift(event.prompt), turn: { ...event.turn, preview: shift(event.turn.preview) } };
}

/** Writes the session's events anew, after those that make it a fork. No ref moves. */
function rewrittenAsFork(home: LockedWorkspace, alone: Journal, source: ForkSource, files: FilesAtFork): Journal {
  const { parent, turn } = source;
  const fork = new Journal(home.repository, alone.id);
  fork.shareRecordsWith(parent);
  for (const { event } of readEvents(home.repository.objects, alone.tip ?? "")) {
    if (event.type === "session_started") {
      fork.append({
        ...event,
        title: forkTitle(parent.state),
        parent: { session: parent.id, atTurn: turn.number, above: ancestorsOf(parent.state) },
        secrets: parent.state.secrets + alone.state.secrets,
      });
      for (const inherited of inheritance(source, files, event.at)) fork.append(inherited);
    } else if (event.type === "turn_begun") {
      const begun = renumbered(event, parent.state.secrets);
      const base = baseOnTip(home, fork, event.turn, files);
      // What another worktree had is nobody's work, so `compare` has to measure the fork from there.
      if (!files.isUsers && isNewFork(fork.state) && base !== fork.state.tip)
        fork.append({ type: "checkout_prepared", at: event.at, tip: base });
      fork.append({ ...begun, turn: { ...begun.turn, number: fork.state.nextNumber, base } });
    } else fork.append(event);
  }
  fork.writeStaged();
  return fork;
}

/** The conversation holds what its source held at that turn, and the fork's own first turn. */
function rebind(home: LockedWorkspace, { key, binding }: KnownConversation, source: ForkSource): void {
  const { number, undone, part } = source.turn;
  const { isStale, revisions } = source.binding;
  const holdsTakenBack = undone || part !== undefined;
  const knowledge = holdsTakenBack ? { last: number, extra: [number + 1] } : { last: number + 1 };
  agentBinding.write(home, key, { ...binding, ...knowledge, isStale, revisions });
}

/** Call it just before a running turn is ended with `conversation`. Only a session's first turn comes with history. */
export function joinFamily(workspace: LockedWorkspace, journal: Journal, conversation: Conversation): Joining {
  const { running, isKept } = journal.state;
  const { native, historyRows } = conversation;
  if (!historyRows || running?.number !== 1 || running.continues || isKept) return { conversation };
  // Damage in the parent must not keep the turn from ending.
  const found = unlessDamaged(() => {
    const known = conversationsOf(workspace.repository, journal.id).find(({ agent }) => agent === running.agent);
    const source = known && sourceOf(journal, known, native.slice(0, historyRows));
    const home = source && homeOf(workspace, journal.id);
    if (!home) return undefined;
    const files = filesAtFork(home.repository, source, running);
    return { known, source, home, files, fork: rewrittenAsFork(home, journal, source, files) };
  });
  if (!found) return { conversation };
  const { known, source, home, files, fork } = found;
  journal.replaceWith(fork);
  SecretNumbers.inherit(home.repository, source.parent.id, journal.id);
  rebind(home, known, source);
  const number = source.turn.number + 1;
  renumberGrants(home, journal, number);
  renumberRecord(home, { session: journal.id, number, turnId: running.turnId });
  noteTurnInFiles(home, files, running.turnId);
  if (isFetched(source.parent)) markFetched(home, journal.id);
  return {
    conversation: { ...conversation, native: native.slice(historyRows) },
    finish: () => showFork(home, journal.state, files),
  };
}
