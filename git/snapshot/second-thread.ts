/**
 * A long row of questions, shared with a second thread. That one starts from the end and stops where the first has
 * been, and the first answers whatever it finds open. So neither waits, and a thread that fails only costs time.
 */
import type { HashName } from "../objects/object";

export type Questions =
  /** Whether the folder of each block of the stat cache is unchanged. */
  | { kind: "folders"; rootFd: number; data: Uint8Array; blocks: Uint32Array }
  /** The size of each object, where it is packed. */
  | { kind: "sizes"; directory: string; hashName: HashName; ids: Uint8Array };

export interface Job {
  questions: Questions;
  /** Each answer plus one, so that 0 is none yet. */
  answers: Int32Array;
}

/** With fewer paths, the work is done before a thread has started. */
const WORTH_A_THREAD = { folders: 10_000, sizes: 1500 };

export class SecondThread implements Disposable {
  private readonly worker: Worker;
  private readonly answers: Int32Array;

  static isWorthStarting(kind: Questions["kind"], paths: number): boolean {
    return paths >= WORTH_A_THREAD[kind] && navigator.hardwareConcurrency > 1;
  }

  constructor(questions: Questions, count: number) {
    // An entry of the binary, as `build.ts` names it.
    this.worker = new Worker("./git/snapshot/thread-entry.ts");
    this.worker.addEventListener("error", () => undefined);
    this.answers = new Int32Array(new SharedArrayBuffer(count * Int32Array.BYTES_PER_ELEMENT));
    this.worker.postMessage({ questions, answers: this.answers } satisfies Job);
  }

  /** Undefined if the caller has to find out itself. */
  take(position: number): number | undefined {
    const stored = Atomics.compareExchange(this.answers, position, 0, -1);
    return stored > 0 ? stored - 1 : undefined;
  }

  [Symbol.dispose](): void {
    this.worker.terminate();
  }
}
