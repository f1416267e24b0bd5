import type { ReflogEntry } from "./reflog";
import type { ProjectHead, RefMove, RefStore } from "./store";

/** Collects ref moves and writes them together, so that the disk is flushed once for all of them. */
export class BatchedRefs implements RefStore {
  private readonly waiting = new Map<string, RefMove>();
  private depth = 0;

  /** `prepare` runs before any ref moves. */
  constructor(
    private readonly store: RefStore,
    private readonly prepare: () => void,
  ) {}

  /**
   * The moves that `work` makes are seen by this process at once, and reach the disk in their order when it ends,
   * even if it throws. So `work` must do nothing outside git that relies on a move being stored.
   */
  batch<T>(work: () => T): T {
    this.depth++;
    try {
      return work();
    } finally {
      if (--this.depth === 0) this.flush();
    }
  }

  read(name: string): string | undefined {
    return this.waiting.get(name)?.id ?? this.store.read(name);
  }

  list(prefix: string): Map<string, string | undefined> {
    this.flush();
    return this.store.list(prefix);
  }

  update(...moves: RefMove[]): void {
    if (moves.some(({ name }) => this.waiting.has(name))) this.flush();
    for (const move of moves) this.waiting.set(move.name, move);
    if (this.depth === 0) this.flush();
  }

  remove(names: readonly string[]): void {
    this.flush();
    this.store.remove(names);
  }

  head(): ProjectHead {
    return this.store.head();
  }

  reflog(name: string, offset?: number): ReflogEntry[] {
    return this.store.reflog(name, offset);
  }

  private flush(): void {
    const moves = [...this.waiting.values()];
    this.waiting.clear();
    if (moves.length === 0) return;
    this.prepare();
    this.store.update(...moves);
  }
}
