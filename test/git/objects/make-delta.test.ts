import { expect, test } from "bun:test";
import { deltasToKeep, MAX_DELTAS } from "../../../git/maintenance/version-pack";
import { applyDelta } from "../../../git/objects/delta";
import { makeDelta } from "../../../git/objects/make-delta";
import { noise } from "../../support/samples/noise";

const BASE = noise("base", 300_000);
const ZEROS = Buffer.alloc(300_000);
const join = (...parts: (Buffer | string)[]) => Buffer.concat(parts.map((part) => Buffer.from(part)));

test.each([
  ["nothing changed", BASE, BASE, 40],
  ["an edit in place", BASE, join(BASE.subarray(0, 70_000), "edit", BASE.subarray(70_004)), 60],
  ["an insertion at the start", BASE, join("new", BASE), 50],
  ["an addition at the end", BASE, join(BASE, noise("more", 1000)), 1050],
  ["a deletion", BASE, join(BASE.subarray(0, 1234), BASE.subarray(99_999)), 50],
  ["halves swapped", BASE, join(BASE.subarray(150_001), BASE.subarray(0, 150_001)), 60],
  ["an edit among zeros", ZEROS, join(ZEROS.subarray(0, 5000), "edit", ZEROS.subarray(5004)), 60],
  ["an empty base", Buffer.alloc(0), join("text"), 10],
  ["an empty target", BASE, Buffer.alloc(0), 10],
])("a delta is short and right: %s", (_, base, target, atMost) => {
  const delta = makeDelta(base, target, atMost);
  expect(delta && applyDelta(base, delta).equals(target)).toBe(true);
});

test("a delta that would be too long is given up", () => {
  expect(makeDelta(BASE, noise("other", BASE.length), BASE.length / 2)).toBeUndefined();
  expect(makeDelta(BASE, join(BASE, noise("more", 1000)), 1000)).toBeUndefined();
});

test("any mix of copied and new bytes is built again", () => {
  for (let seed = 0; seed < 200; seed++) {
    const dice = noise(`dice ${seed}`, 256);
    // Few distinct bytes make many chance matches.
    const base = Buffer.from(noise(`base ${seed}`, 70_000).map((byte) => (seed % 2 ? byte : byte & 1)));
    const target = join(
      ...Array.from({ length: 1 + (seed % 12) }, (_, part) => {
        const [from, length] = [dice.readUInt16BE(part * 8), dice.readUInt16BE(part * 8 + 2) >> (part % 12)];
        return dice[part * 8 + 4] && part % 3
          ? noise(`${seed} ${part}`, length >> 6)
          : base.subarray(from, from + length);
      }),
    );
    const delta = makeDelta(base, target, target.length * 2 + 20);
    expect([seed, delta && applyDelta(base, delta).equals(target)]).toEqual([seed, true]);
  }
});

const ones = (count: number) => Array<number>(count).fill(1);

test.each([
  ["a new chain", [], 0],
  ["a chain with room", ones(MAX_DELTAS - 1), MAX_DELTAS - 1],
  ["a full chain of equal deltas", ones(MAX_DELTAS), 0],
  ["a full chain that begins with large deltas", [1000, 100, ...ones(MAX_DELTAS - 2)], 2],
  ["a longer chain that git made", [1000, ...ones(49)], 1],
])("the next version builds on part of %s", (_, sizes, kept) => {
  expect(deltasToKeep(sizes)).toBe(kept);
});

test("10,000 equal changes take a few times their size, and no chain grows too long", () => {
  let chain: number[] = [];
  let total = 0;
  for (let version = 0; version < 10_000; version++) {
    const kept = deltasToKeep(chain);
    const size = chain.slice(kept).reduce((a, b) => a + b, 1);
    chain = [...chain.slice(0, kept), size];
    total += size;
    expect(chain.length).toBeLessThanOrEqual(MAX_DELTAS);
  }
  expect(total).toBeLessThan(10 * 10_000);
});
