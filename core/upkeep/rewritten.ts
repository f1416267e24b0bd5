/**
 * Finds and mends a session that `git filter-repo`, `git filter-branch` or the like has rewritten. Such a tool gives
 * our commits new ids, but not the events that name them. The journal still leads to the new commits, in the same
 * order as it led to the old, so each can be matched with the id that it had.
 */

import { readCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { readTree, TreeReader } from "../../git/objects/tree";
import { unlessDamaged } from "../base/errors";
import { commitsIn, commitsKeptBy, type Event, mapCommits } from "../model/events";
import { withTranscriptHash } from "../model/fingerprint";
import { decodeMessage, JOURNAL_FILES } from "../store/commit-format";
import { Journal } from "../store/journal";
import { type JournalEvent, readEvents } from "../store/journal-events";
import { readTranscriptAt } from "../store/turn-commit";
import type { LockedWorkspace } from "../store/workspace";
import type { Problem } from "./doctor";

/** From an old id to the new. */
type NewIds = Map<string, string>;

function pairUp(ids: NewIds, old: readonly string[], found: readonly string[]): void {
  if (old.length !== found.length) return;
  for (const [position, id] of old.entries()) ids.set(id, found[position] ?? id);
}

/** A journal commit's further parents are what its events keep, and it holds each tree of steps under its old id. */
function matchKept(objects: ObjectStore, ids: NewIds, commit: string, events: readonly Event[]): void {
  const { tree, parents } = readCommit(objects, commit);
  const folder = new TreeReader(objects).find(tree, JOURNAL_FILES.steps);
  const stepTrees = folder ? readTree(objects, folder.id) : undefined;
  for (const [old, { id }] of stepTrees ?? []) ids.set(old, id);
  const { chains = [], commits = [] } = Object.groupBy(parents.slice(1), (id) =>
    decodeMessage(readCommit(objects, id).message)?.type === "step" ? "chains" : "commits",
  );
  const named = events.map(commitsIn);
  const oldChains = new Set(named.flatMap(({ steps }) => steps).filter((id) => !stepTrees?.has(id)));
  pairUp(ids, [...oldChains], chains);
  const kept = [...new Set(events.flatMap(commitsKeptBy))];
  const bases = new Set(named.flatMap(({ spans }) => spans.map(({ base }) => base)));
  // Format 1 keeps a commit even if a span's commit leads to it.
  pairUp(ids, kept.length === commits.length ? kept : kept.filter((id) => !bases.has(id)), commits);
}

/** The turns that a fork inherits, or an import brings, are ancestors of the tip. Their commits say whose they are. */
function matchTurns(objects: ObjectStore, ids: NewIds, event: Event): void {
  if (event.type !== "history_inherited" && event.type !== "turns_imported") return;
  const wanted = new Map(event.turns.map(({ turnId, spans }) => [turnId, spans[0].commit]));
  for (let id = ids.get(event.tip); id && wanted.size > 0; ) {
    const { parents, message } = readCommit(objects, id);
    const decoded = decodeMessage(message);
    const turnId = (decoded?.type === "session" && decoded.trailers["Turn-Id"]) || "";
    const old = wanted.get(turnId);
    if (old) ids.set(old, id);
    wanted.delete(turnId);
    id = parents[0];
  }
}

/** Newest first, since one span's commit may be known only as the next one's base. */
function matchBases(objects: ObjectStore, ids: NewIds, events: readonly Event[]): void {
  for (const { base, commit } of events.flatMap((event) => commitsIn(event).spans).reverse()) {
    const found = ids.get(commit);
    const parent = found && readCommit(objects, found).parents[0];
    if (parent && !ids.has(base)) ids.set(base, parent);
  }
}

function findNewIds(objects: ObjectStore, entries: readonly JournalEvent[]): NewIds {
  const ids: NewIds = new Map();
  for (const [commit, held] of Map.groupBy(entries, (entry) => entry.commit)) {
    const events = held.map(({ event }) => event);
    matchKept(objects, ids, commit, events);
    // Once for the tip, which may be a base, and again for the turns that were found from it.
    matchBases(objects, ids, events);
    for (const event of events) matchTurns(objects, ids, event);
    matchBases(objects, ids, events);
  }
  return ids;
}

function mend(workspace: LockedWorkspace, old: Journal, entries: readonly JournalEvent[], ids: NewIds): void {
  const { repository } = workspace;
  const renamed = (id: string) => ids.get(id) ?? id;
  const journal = new Journal(repository, old.id);
  for (const { event } of entries) {
    journal.append(
      mapCommits(event, {
        commit: renamed,
        steps: renamed,
        // The tool may have replaced text in the conversation too.
        span: (span) => withTranscriptHash(span, readTranscriptAt(repository.objects, span.commit)),
      }),
    );
  }
  journal.stored = old.stored;
  journal.commit(workspace);
}

/** `isKept` says whether the journal leads to an object. Undefined if it leads to all that its events name. */
export function checkRewritten(journal: Journal, isKept: (id: string) => boolean): Problem | undefined {
  const { objects } = journal.repository;
  const entries = unlessDamaged(() => readEvents(objects, journal.stored ?? "")) ?? [];
  const named = entries.map(({ event }) => commitsIn(event)).flatMap(({ commits, steps }) => [...commits, ...steps]);
  const lost = new Set(named.filter((id) => !isKept(id)));
  if (lost.size === 0) return undefined;
  const matches = unlessDamaged(() => findNewIds(objects, entries)) ?? [];
  const ids: NewIds = new Map([...matches].filter(([old]) => lost.has(old)));
  const message = `The commits of session ${journal.id} were rewritten, as by \`git filter-repo\`, and its journal still names the old ones.`;
  if (ids.size < lost.size) {
    const hint =
      "Some were dropped, so it cannot be mended. Fetch its two refs from a backup or a remote, " +
      `or give it up with \`mendcode session delete ${journal.id}\`.`;
    return { check: "journal", message, hint };
  }
  return {
    check: "journal",
    message,
    hint: "`mendcode doctor --fix` mends it. The rewrite did not reach the safety copies, so `mendcode purge` what it removed.",
    fix: (workspace) => unlessDamaged(() => mend(workspace, journal, entries, ids)),
  };
}
