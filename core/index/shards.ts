/** A shard is a tree of a hundred turn records in a journal. The tree's id tells whether any of them has changed. */
import { readCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { readTree } from "../../git/objects/tree";
import type { Repository } from "../../git/repository/repository";
import { JOURNALS } from "../store/journal";

export const SHARD_SIZE = 100;

/** The commit of each ref below `prefix`, by the rest of its name, such as a session id. "" for a broken ref. */
export function tipsBelow({ refs }: Repository): Map<string, string> {
  return new Map(Array.from(refs.list(JOURNALS), ([name, tip = ""]) => [name.slice(JOURNALS.length), tip]));
}

/** A tree's entries as numbers and ids, in order. In the tree for 123, the entry `45` has the number 12345. */
function numbered(objects: ObjectStore, tree: string, treeNumber: number): [number, string][] {
  return Array.from(readTree(objects, tree), ([name, { id }]): [number, string] => [
    treeNumber * SHARD_SIZE + Number.parseInt(name, 10),
    id,
  ])
    .filter(([number]) => Number.isSafeInteger(number))
    .sort(([a], [b]) => a - b);
}

/** Tree ids by shard, in order. Shard 123 holds turns 12300 to 12399. */
export function shardsOf(objects: ObjectStore, tip: string): Map<number, string> {
  const turns = readTree(objects, readCommit(objects, tip).tree).get("turns");
  return new Map(turns && numbered(objects, turns.id, 0).flatMap(([high, tree]) => numbered(objects, tree, high)));
}

/** The blob ids of a shard's records, by turn number, in order. */
export function recordsOf(objects: ObjectStore, shard: number, tree: string): Map<number, string> {
  return new Map(numbered(objects, tree, shard));
}
