import { expect, test } from "bun:test";
import fc from "fast-check";
import { sha256, transcriptHash } from "../../../core/model/fingerprint";
import { joinSubAgents, SubAgentLedger } from "../../../core/model/sub-agents";
import { type Item, NO_USAGE, type SubAgentLog } from "../../../core/model/transcript";

const item = (itemId: string, status = "completed"): Item => ({ itemId, kind: "tool", text: status, status });
const logOf = (items: Item[], output = items.length): SubAgentLog => ({
  id: "a",
  call: "c",
  usage: { ...NO_USAGE, output },
  items,
});

test.each([
  ["nothing", logOf([item("1")]), logOf([item("1")]), []],
  ["an older copy", logOf([item("1"), item("2")]), logOf([item("1", "interrupted")]), []],
  ["a new item", logOf([item("1")]), logOf([item("1"), item("2")]), [logOf([item("2")])]],
  ["a call's end", logOf([item("1", "interrupted")]), logOf([item("1", "failed")]), [logOf([item("1", "failed")], 0)]],
  ["only tokens", logOf([item("1")]), logOf([item("1")], 5), [logOf([], 4)]],
])("a second reading that gives %s", (_, held, read, gained) => {
  expect(new SubAgentLedger([held]).takeNew([read])).toEqual(gained);
});

test("a running script gives way to the calls that it made", () => {
  const held = logOf([item("script", "interrupted")]);
  const read = logOf([item("1"), item("2")]);
  expect(joinSubAgents([held, ...new SubAgentLedger([held]).takeNew([read])])).toEqual([read]);
});

test("whenever a growing log is read, the stored parts join to the log", () => {
  // Each call takes two steps: it starts, and it ends.
  const logAt = (step: number) =>
    logOf(
      Array.from({ length: Math.ceil(step / 2) }, (_, at) =>
        item(`${at}`, 2 * at + 1 < step ? "completed" : "interrupted"),
      ),
    );
  const property = fc.property(fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 }), (steps) => {
    const stored: SubAgentLog[] = [];
    for (const step of steps) stored.push(...new SubAgentLedger(stored).takeNew([logAt(step)]));
    expect(joinSubAgents(stored)).toEqual([logAt(Math.max(...steps))]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a transcript's hash covers its sub-agents, and is the released one without any", () => {
  const bare = {
    format: 2,
    turnId: "t",
    prompt: "Go",
    outcome: "completed" as const,
    usage: NO_USAGE,
    items: [],
    paths: [],
  };
  const hashWith = (id: string) => transcriptHash({ ...bare, subAgents: [logOf([item(id)])] });
  expect(transcriptHash(bare)).toBe(sha256(["Go", []]));
  expect(hashWith("1")).not.toBe(hashWith("2"));
});
