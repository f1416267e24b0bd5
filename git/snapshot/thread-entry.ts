/** Runs in the second thread. */
import { ObjectStore } from "../objects/store";
import { NativeStat } from "./native-stat";
import type { Job, Lookups } from "./second-thread";

function answerer(lookups: Lookups): (position: number) => number | undefined {
  if (lookups.kind === "folders") {
    const check = NativeStat.bind()?.checker(lookups.rootFd, lookups.data);
    return (position) => check && Number(check(lookups.blocks[position] ?? 0));
  }
  const objects = new ObjectStore(lookups.directory, lookups.hashName);
  const ids = Buffer.from(lookups.ids.buffer);
  return (position) =>
    objects.packedSize(ids.toString("hex", position * objects.hashBytes, (position + 1) * objects.hashBytes));
}

addEventListener("message", (event) => {
  const { lookups, answers } = (event as MessageEvent<Job>).data;
  const answer = answerer(lookups);
  for (let position = answers.length - 1; position >= 0 && Atomics.load(answers, position) === 0; position--) {
    const value = answer(position);
    if (value !== undefined && value < 2 ** 31 - 1) Atomics.store(answers, position, value + 1);
  }
});
