/** The commits that events name, and writing them again on other parents or without their files. */
import { readCommit, writeCommit } from "../../../git/objects/commit";
import type { ObjectStore } from "../../../git/objects/store";
import { editTree } from "../../../git/objects/tree";
import { emptySnapshot, snapshotEntries } from "../../../git/snapshot/snapshot";
import { snapshotOf } from "../../../git/snapshot/view";
import type { Event } from "../../model/events";

/** The keys under which any event names a session's commit, at whatever depth. */
const COMMIT_KEYS = new Set(["base", "commit", "steps", "tip"]);
/** The `commit` in these is the project's own. */
const PROJECT_KEYS = new Set(["project", "projectAfter"]);
const NO_SNAPSHOT = "Mendcode-Snapshot: none";

type Change = (key: string, value: unknown) => unknown;

/** Goes by keys and not by types of event, so that a new type needs nothing here. */
function mapFields(value: unknown, change: Change, key = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => mapFields(item, change, key));
  if (typeof value !== "object" || value === null) return change(key, value);
  if (PROJECT_KEYS.has(key)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapFields(item, change, name)]));
}

export function mapCommits(event: Event, change: (id: string, key: string) => string | undefined): Event {
  return mapFields(event, (key, value) =>
    COMMIT_KEYS.has(key) && typeof value === "string" ? change(value, key) : value,
  ) as Event;
}

/** In the same order for each copy of an event. Steps are apart, since a copy without files has none. */
export function commitsIn(event: Event): { commits: string[]; steps: string[] } {
  const [commits, steps]: [string[], string[]] = [[], []];
  mapCommits(event, (id, key) => void (key === "steps" ? steps : commits).push(id));
  return { commits, steps };
}

/** The event as it would be had no snapshot been taken, with each commit changed by `change`. */
export function withoutSnapshots(event: Event, change: (id: string) => string): Event {
  const changed = mapCommits(event, (id, key) => (key === "steps" ? undefined : change(id)));
  return mapFields(changed, (key, value) => (key === "hasSnapshot" ? false : value)) as Event;
}

export function hasSnapshot(objects: ObjectStore, commit: string): boolean {
  return !readCommit(objects, commit).message.includes(`\n${NO_SNAPSHOT}\n`);
}

/** Repeatable: the same history always gives the same commits, and one that needs no change keeps its id. */
export class Rewriter {
  private readonly results = new Map<string, string>();

  constructor(
    private readonly objects: ObjectStore,
    private readonly dropsFiles = false,
  ) {}

  /** From now on, whatever built on `old` builds on `replacement`. */
  substitute(old: string, replacement: string): void {
    this.results.set(old, replacement);
  }

  readonly commit = (tip: string): string => {
    // A session's history is deeper than the call stack.
    const pending = this.results.has(tip) ? [] : [tip];
    for (let id = pending.pop(); id; id = pending.pop()) {
      const unwritten = readCommit(this.objects, id).parents.find((parent) => !this.results.has(parent));
      if (unwritten) pending.push(id, unwritten);
      else this.results.set(id, this.rewrite(id));
    }
    return this.results.get(tip) ?? tip;
  };

  private rewrite(id: string): string {
    const { objects } = this;
    const old = readCommit(objects, id);
    const parents = old.parents.map(this.commit);
    if (!this.dropsFiles && Bun.deepEquals(parents, old.parents)) return id;
    const hadFiles = hasSnapshot(objects, id);
    if (hadFiles && !this.dropsFiles) return writeCommit(objects, { ...old, parents });
    // A commit with no snapshot repeats its parent's files.
    const files = parents[0] ? snapshotOf(objects, parents[0]) : emptySnapshot(objects);
    const message = hadFiles ? `${old.message.trimEnd()}\n${NO_SNAPSHOT}` : old.message;
    return writeCommit(objects, {
      ...old,
      parents,
      message,
      tree: editTree(objects, old.tree, snapshotEntries(files)),
    });
  }
}
