/**
 * Shares a long list of lookups with a second thread. The main thread works from the start of the list and the second
 * from the end, until they meet. The main thread does any lookup that has no answer yet, so it never waits, and a
 * second thread that fails only costs time.
 */
import type { HashName } from "../objects/object";

export type Lookups =
  /** Whether the folder of each block of the stat cache is unchanged. */
  | { kind: "folders"; rootFd: number; data: Uint8Array; blocks: Uint32Array }
  /** The size of each object, where it is packed. */
  | { kind: "sizes"; directory: string; hashName: HashName; ids: Uint8Array };

export interface Job {
  lookups: Lookups;
  /** Each answer plus one. 0 means no answer yet, and -1 that the main thread has taken the lookup. */
  answers: Int32Array;
}

/** With fewer paths, the work is done before a thread has started. */
const WORTH_A_THREAD = { folders: 10_000, sizes: 1500 };

export class SecondThread implements Disposable {
  private readonly worker: Worker;
  private readonly answers: Int32Array;

  static isWorthStarting(kind: Lookups["kind"], paths: number): boolean {
    return paths >= WORTH_A_THREAD[kind] && navigator.hardwareConcurrency > 1;
  }

  constructor(lookups: Lookups, count: number) {
    // An entry of the binary, as `build.ts` names it.
    this.worker = new Worker("./git/snapshot/thread-entry.ts");
    this.worker.addEventListener("error", () => undefined);
    this.answers = new Int32Array(new SharedArrayBuffer(count * Int32Array.BYTES_PER_ELEMENT));
    this.worker.postMessage({ lookups, answers: this.answers } satisfies Job);
  }

  /** The second thread's answer. Undefined if the caller has to do the lookup itself. */
  take(position: number): number | undefined {
    const stored = Atomics.compareExchange(this.answers, position, 0, -1);
    return stored > 0 ? stored - 1 : undefined;
  }

  [Symbol.dispose](): void {
    this.worker.terminate();
  }
}
