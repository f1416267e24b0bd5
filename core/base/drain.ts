import type { Subprocess } from "bun";

/** How long to go on reading after the command has ended: a child in the background may keep the pipes open forever. */
const DRAIN_MS = 250;

/** Reads a command's output until it has ended. `take` returns false to close that stream early. */
export async function drain(
  child: Pick<Subprocess, "exited">,
  streams: readonly ReadableStream<Uint8Array>[],
  take: (chunk: Uint8Array, position: number) => unknown,
): Promise<void> {
  const readers = streams.map((stream) => stream.getReader());
  const pumps = readers.map(async (reader, position) => {
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      // Closing our end gives the command the broken pipe that it would have had without us.
      if (take(next.value, position) === false) await reader.cancel();
    }
  });
  await child.exited;
  let timer: Timer | undefined;
  const quiet = new Promise((resolve) => {
    // Timed in short turns of the event loop, so that time spent blocked on a slow reader does not count.
    let turns = DRAIN_MS / 10;
    timer = setInterval(() => --turns === 0 && resolve(undefined), 10);
  });
  await Promise.race([Promise.all(pumps), quiet]);
  clearInterval(timer);
  await Promise.all(readers.map((reader) => reader.cancel()));
}
