/** Measures on disk the objects that some commits lead to. Git's output is streamed, since it has a line an object. */

import { runGit, startGit } from "../base/system-git";
import type { Repository } from "../repository/repository";
import { looseIds } from "./inventory";

/** How many of the user's newest commits are searched for content that they would store anyway. */
const USERS_COMMITS = 200;
/** A loose object's file takes whole blocks, and a packed object has a row in the pack's index. */
const BLOCK_BYTES = 4096;
const INDEX_ROW_BYTES = 8;

export interface MeasuredObject {
  /** Where it lies in the first commit found to hold it. */
  path: string;
  isBlob: boolean;
  bytes: number;
}

async function* linesOf(stream: ReadableStream<Uint8Array>): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const chunk of stream) {
    const lines = (rest + decoder.decode(chunk, { stream: true })).split("\n");
    rest = lines.pop() ?? "";
    yield lines;
  }
}

function usersTrees(repository: Repository): string[] {
  const args = [
    "rev-list",
    `--max-count=${USERS_COMMITS}`,
    "--format=%T",
    "--ignore-missing",
    "--branches",
    "HEAD",
    "--",
  ];
  return runGit(repository, args).match(/^\w+$/gm) ?? [];
}

/**
 * Passes each object that `tips` lead to, and the user's newest commits do not, to `add`. Returns how many those were,
 * or undefined if git failed or there are more than `limit`.
 */
export async function measureObjects(
  repository: Repository,
  tips: readonly string[],
  limit: number,
  add: (object: MeasuredObject) => void,
): Promise<number | undefined> {
  const { objects } = repository;
  // A private history has its own copy of what the user's commits hold too.
  const shared = repository.hasPrivateHistory ? [] : usersTrees(repository);
  const revisions = [...tips, ...shared.map((tree) => `^${tree}`)];
  const walk = ["--no-replace-objects", "rev-list", "--objects", "--missing=allow-any", "--stdin"];
  await using lister = startGit(repository.history, walk, new Blob(revisions.map((line) => `${line}\n`)));
  const format = "--batch-check=%(objectname) %(objecttype) %(objectsize:disk) %(rest)";
  await using sizer = startGit(
    repository.history,
    ["--no-replace-objects", "cat-file", "--buffer", format],
    lister.stdout,
  );
  const loose = new Set(looseIds(objects));
  let count = 0;
  for await (const lines of linesOf(sizer.stdout)) {
    count += lines.length;
    if (count > limit) return undefined;
    for (const line of lines) {
      const [, id = "", type, size, path = ""] = /^(\w+) (\w+) (\d+) (.*)$/s.exec(line) ?? [];
      if (!size) continue;
      const bytes = loose.has(id)
        ? Math.ceil(Number(size) / BLOCK_BYTES) * BLOCK_BYTES
        : Number(size) + objects.hashBytes + INDEX_ROW_BYTES;
      add({ path, isBlob: type === "blob", bytes });
    }
  }
  return (await lister.exited) === 0 && (await sizer.exited) === 0 ? count : undefined;
}
