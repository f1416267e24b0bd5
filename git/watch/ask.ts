/** The scan's side. Only the holder of the repository's lock asks, so there is one question at a time. */
import { writeFileSync } from "node:fs";
import { removeIfPresent } from "../base/disk";
import { errno } from "../base/errors";
import { ANSWER, type Answer, ASK, type Question, readMessage } from "./mailbox";

/** About what a full scan of a large tree takes. */
const DEADLINE_MS = 150;
const POLL_MS = 0.05;

/** Undefined if the watcher does not answer in time. The scan then looks at everything. */
export function askWatcher(mailbox: string, question: Omit<Question, "nonce">): Answer | undefined {
  try {
    // The last question is still there, so the watcher is stopped, and waiting would be in vain again.
    if (readMessage(`${mailbox}/${ASK}`)) return undefined;
    for (const name of [ASK, ANSWER]) removeIfPresent(`${mailbox}/${name}`);
    const nonce = `${process.pid} ${performance.timeOrigin} ${performance.now()}`;
    writeFileSync(`${mailbox}/${ASK}`, `${JSON.stringify({ ...question, nonce })}\n`, { flag: "wx" });
    const neverSet = new Int32Array(new SharedArrayBuffer(4));
    for (const deadline = performance.now() + DEADLINE_MS; performance.now() < deadline; ) {
      Atomics.wait(neverSet, 0, 0, POLL_MS);
      const answer = readMessage<Answer>(`${mailbox}/${ANSWER}`);
      if (answer?.nonce === nonce) return answer;
    }
  } catch (error) {
    if (!errno(error)) throw error;
  }
  return undefined;
}
