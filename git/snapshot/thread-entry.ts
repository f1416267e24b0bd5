/** Runs in the second thread. */
import { ObjectStore } from "../objects/store";
import { NativeStat } from "./native-stat";
import type { Job, Questions } from "./second-thread";

function answerer(questions: Questions): (position: number) => number | undefined {
  if (questions.kind === "folders") {
    const check = NativeStat.bind()?.checker(questions.rootFd, questions.data);
    return (position) => check && Number(check(questions.blocks[position] ?? 0));
  }
  const objects = new ObjectStore(questions.directory, questions.hashName);
  const ids = Buffer.from(questions.ids.buffer);
  return (position) =>
    objects.packedSize(ids.toString("hex", position * objects.hashBytes, (position + 1) * objects.hashBytes));
}

addEventListener("message", (event) => {
  const { questions, answers } = (event as MessageEvent<Job>).data;
  const answer = answerer(questions);
  for (let position = answers.length - 1; position >= 0 && Atomics.load(answers, position) === 0; position--) {
    const value = answer(position);
    if (value !== undefined && value < 2 ** 31 - 1) Atomics.store(answers, position, value + 1);
  }
});
