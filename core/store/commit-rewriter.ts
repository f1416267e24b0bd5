import { type Commit, readCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";

/** Returns the commit that replaces `old`, whose parents have become `parents`. That may be `id` itself. */
export type Transform = (id: string, old: Commit, parents: string[]) => string;

/** Rewrites commits and all their ancestors: parents first, and each commit once. */
export class CommitRewriter {
  private readonly results = new Map<string, string>();

  constructor(
    private readonly objects: ObjectStore,
    private readonly transform: Transform,
  ) {}

  /** From now on, whatever built on `old` builds on `replacement`. */
  substitute(old: string, replacement: string): void {
    this.results.set(old, replacement);
  }

  readonly rewrite = (tip: string): string => {
    // Not recursive, since a session's history is deeper than the call stack.
    const pending = [tip];
    for (let id = pending.pop(); id; id = pending.pop()) {
      if (this.results.has(id)) continue;
      const commit = readCommit(this.objects, id);
      const waiting = commit.parents.filter((parent) => !this.results.has(parent));
      if (waiting.length > 0) {
        pending.push(id, ...waiting);
        continue;
      }
      const parents = commit.parents.map((parent) => this.results.get(parent) ?? parent);
      this.results.set(id, this.transform(id, commit, parents));
    }
    return this.results.get(tip) ?? tip;
  };
}
