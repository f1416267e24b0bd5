/** Git's commit graph is a cache, but `git fsck` fails if it lists a commit that is gone. */

import { listIfPresent, readIfPresent } from "../base/disk";
import type { ObjectStore } from "../objects/store";
import { platform } from "../platform/current";

const HEADER_BYTES = 8;
const CHUNK_COUNT_AT = 6;
const TABLE_ROW_BYTES = 12;

/** The chunk that holds the commits' ids, sorted and with nothing between them. */
function idsIn(graph: Buffer): Buffer {
  const offsetIn = (row: number) => Number(graph.readBigUInt64BE(row + 4));
  for (let chunk = 0; chunk < (graph[CHUNK_COUNT_AT] ?? 0); chunk++) {
    const row = HEADER_BYTES + chunk * TABLE_ROW_BYTES;
    if (row + 2 * TABLE_ROW_BYTES > graph.length) break;
    if (graph.toString("latin1", row, row + 4) === "OIDL")
      return graph.subarray(offsetIn(row), offsetIn(row + TABLE_ROW_BYTES));
  }
  return Buffer.alloc(0);
}

function holds(sorted: Buffer, id: Buffer): boolean {
  for (let low = 0, high = Math.floor(sorted.length / id.length); low < high; ) {
    const middle = (low + high) >> 1;
    const order = id.compare(sorted, middle * id.length, (middle + 1) * id.length);
    if (order === 0) return true;
    if (order > 0) low = middle + 1;
    else high = middle;
  }
  return false;
}

/** Reads the graph, in one file or several, and returns the test of whether it lists a commit. */
export function commitGraphTest({ directory }: ObjectStore): (commit: string) => boolean {
  const layers = listIfPresent(`${directory}/info/commit-graphs`).filter((name) => name.endsWith(".graph"));
  const lists = ["commit-graph", ...layers.map((name) => `commit-graphs/${name}`)].flatMap((file) => {
    const graph = readIfPresent(`${directory}/info/${file}`);
    return graph ? [idsIn(graph)] : [];
  });
  return (commit) => lists.some((ids) => holds(ids, Buffer.from(commit, "hex")));
}

/** Call this before the objects are deleted. */
export function removeCommitGraphIfListing(objects: ObjectStore, ids: ReadonlySet<string>): void {
  if (!ids.values().some(commitGraphTest(objects))) return;
  for (const name of ["commit-graph", "commit-graphs"]) platform.removeTree(`${objects.directory}/info/${name}`);
}
