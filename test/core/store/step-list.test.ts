import { afterAll, expect, test } from "bun:test";
import { readStepList, writeStepList } from "../../../core/store/step-list";
import { ObjectStore } from "../../../git/objects/store";
import { folderEntry, readTree, writeTree } from "../../../git/objects/tree";
import { sandbox } from "../../support/sandbox";

const repo = sandbox();
afterAll(() => repo[Symbol.dispose]());
const objects = new ObjectStore(`${repo.root}/.git/objects`, "sha1");
const stepsUpTo = (length: number) =>
  Array.from({ length }, (_, at) => ({
    id: objects.hash("tree", Buffer.from([at, at >> 8])),
    isProvisional: at % 7 === 0,
  }));

test.each([
  [1, 1],
  [99, 99],
  [100, 1],
  [101, 2],
  [1234, 12 + 34],
])("%d steps read back in order, from a tree of %d entries", (count, entries) => {
  const list = writeStepList(objects, stepsUpTo(count));
  expect(readStepList(objects, list)).toEqual(stepsUpTo(count));
  expect(readTree(objects, list).size).toBe(entries);
});

const page = readTree(objects, writeStepList(objects, stepsUpTo(100))).get("1-100");
const step = folderEntry(writeTree(objects, []));

test.each([
  ["a gap", { 1: step, 3: step }],
  ["a name that is no number", { 1: step, x: step }],
  ["one page listed twice", { "1-100": page, "101-200": page }],
  ["a page inside a page", { "1-100": folderEntry(writeTree(objects, [["1-100", page]])) }],
])("a list with %s is damaged", (_, entries) => {
  expect(() => readStepList(objects, writeTree(objects, Object.entries(entries)))).toThrow("out of order");
});
