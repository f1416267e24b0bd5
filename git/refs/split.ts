import type { ReflogEntry } from "./reflog";
import type { ProjectHead, RefChange, RefStore } from "./store";

/** Format 1 knows no private repository, so its local state is always among the project's refs. */
function isHistory(name: string): boolean {
  return name.startsWith("refs/mendcode/") && !name.startsWith("refs/mendcode/local/");
}

/** The refs of a project whose history is private: ours are in one store, and the user's in another. */
export class SplitRefs implements RefStore {
  constructor(
    private readonly project: RefStore,
    private readonly history: RefStore,
  ) {}

  read(name: string): string | undefined {
    return this.storeOf(name).read(name);
  }

  list(prefix: string): Map<string, string | undefined> {
    return this.storeOf(prefix).list(prefix);
  }

  mayHold(prefix: string): boolean {
    return this.storeOf(prefix).mayHold(prefix);
  }

  /** We move none of the user's refs. */
  update(...changes: RefChange[]): void {
    this.history.update(...changes);
  }

  remove(names: readonly string[]): void {
    for (const [store, own] of Map.groupBy(names, (name) => this.storeOf(name))) store.remove(own);
  }

  looseNames(prefix: string): string[] {
    return this.storeOf(prefix).looseNames(prefix);
  }

  pack(prefix: string, isSound: (id: string) => boolean): void {
    this.storeOf(prefix).pack(prefix, isSound);
  }

  head(): ProjectHead {
    return this.project.head();
  }

  reflog(name: string, offset?: number): ReflogEntry[] {
    return this.project.reflog(name, offset);
  }

  private storeOf(name: string): RefStore {
    return isHistory(name) ? this.history : this.project;
  }
}
