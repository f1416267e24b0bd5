import type { ReflogEntry } from "./reflog";
import type { ProjectHead, RefChange, RefStore } from "./store";

/** Each waiting change takes an open file when it is written. */
const MAX_WAITING = 128;

/** Collects ref moves and local state's files and writes them together, so that the disk is flushed once for all. */
export class BatchedRefs implements RefStore {
  private readonly waiting = new Map<string, RefChange>();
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
    const change = this.waiting.get(name);
    return change && "id" in change ? change.id : this.store.read(name);
  }

  /** What a file is about to hold, if its write has not reached the disk yet. */
  waitingText(name: string): string | undefined {
    const change = this.waiting.get(name);
    return change && "text" in change ? change.text : undefined;
  }

  mayHold(prefix: string): boolean {
    return this.waiting.keys().some((name) => name.startsWith(prefix)) || this.store.mayHold(prefix);
  }

  list(prefix: string): Map<string, string | undefined> {
    this.flush();
    return this.store.list(prefix);
  }

  update(...changes: RefChange[]): void {
    if (this.waiting.size >= MAX_WAITING || changes.some(({ name }) => this.waiting.has(name))) this.flush();
    for (const change of changes) this.waiting.set(change.name, change);
    if (this.depth === 0) this.flush();
  }

  remove(names: readonly string[]): void {
    this.flush();
    this.store.remove(names);
  }

  looseNames(prefix: string): string[] {
    this.flush();
    return this.store.looseNames(prefix);
  }

  pack(prefix: string, isSound: (id: string) => boolean): void {
    this.flush();
    this.store.pack(prefix, isSound);
  }

  head(): ProjectHead {
    return this.store.head();
  }

  reflog(name: string, offset?: number): ReflogEntry[] {
    return this.store.reflog(name, offset);
  }

  flush(): void {
    const changes = [...this.waiting.values()];
    this.waiting.clear();
    if (changes.length === 0) return;
    this.prepare();
    this.store.update(...changes);
  }
}
