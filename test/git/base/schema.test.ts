import { expect, test } from "bun:test";
import fc from "fast-check";
import * as z from "zod/mini";
import * as is from "../../../git/base/schema";

/** The same schema in both, and values that are near to fitting it. */
interface Twins {
  ours: is.Schema<unknown>;
  zods: z.ZodMiniType;
  values: fc.Arbitrary<unknown>;
}

const ODD = fc.constantFrom<unknown>(undefined, null, "", "a", "b1", 0, -1.5, Number.NaN, Infinity, true, [], {}, [
  "a",
]);
const near = (fitting: fc.Arbitrary<unknown>) => fc.oneof({ arbitrary: fitting, weight: 6 }, ODD);
const leaf = (ours: Twins["ours"], zods: Twins["zods"], value: unknown) => ({
  ours,
  zods,
  values: near(fc.constant(value)),
});

const LEAVES: Twins[] = [
  leaf(is.string(), z.string(), "a"),
  leaf(is.string(/^\w\d$/), z.string().check(z.regex(/^\w\d$/)), "b1"),
  leaf(is.nonEmpty(), z.string().check(z.minLength(1)), "a"),
  leaf(is.number(), z.number(), 1),
  leaf(is.boolean(), z.boolean(), false),
  leaf(is.literal("a"), z.literal("a"), "a"),
  leaf(is.oneOf(["a", "c"]), z.enum(["a", "c"]), "c"),
  leaf(is.optional(is.unknown()), z.optional(z.unknown()), {}),
];

function containers(a: Twins, b: Twins): Twins[] {
  const fields = near(
    fc.record({ a: a.values, b: b.values, more: ODD }, { requiredKeys: ["a"], noNullPrototype: true }),
  );
  const list = near(fc.array(a.values, { maxLength: 3 }));
  const [ours, zods] = [
    { a: a.ours, b: b.ours },
    { a: a.zods, b: b.zods },
  ];
  return [
    { ours: is.optional(a.ours), zods: z.optional(a.zods), values: a.values },
    { ours: is.nullish(a.ours), zods: z.nullish(a.zods), values: a.values },
    { ours: is.array(a.ours), zods: z.array(a.zods), values: list },
    { ours: is.oneOrMore(a.ours), zods: z.array(a.zods).check(z.minLength(1)), values: list },
    { ours: is.object(ours), zods: z.object(zods), values: fields },
    { ours: is.looseObject(ours), zods: z.looseObject(zods), values: fields },
    { ours: is.record(a.ours), zods: z.record(z.string(), a.zods), values: fields },
    { ours: is.union([a.ours, b.ours]), zods: z.union([a.zods, b.zods]), values: fc.oneof(a.values, b.values) },
  ];
}

function twins(depth: number): fc.Arbitrary<Twins> {
  if (depth === 0) return fc.constantFrom(...LEAVES);
  const inner = twins(depth - 1);
  return fc.tuple(inner, inner).chain(([a, b]) => fc.constantFrom(a, ...containers(a, b)));
}

test("a schema accepts and returns what zod's does", () => {
  const cases = twins(3).chain((pair) => fc.tuple(fc.constant(pair), pair.values));
  const outcomes = new Set<boolean>();
  const agree = fc.property(cases, ([{ ours, zods }, value]) => {
    const [actual, expected] = [ours.safeParse(value), zods.safeParse(value)];
    outcomes.add(actual.success);
    expect([actual.success, actual.data]).toStrictEqual([expected.success, expected.data]);
  });
  fc.assert(agree, { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: 3000 });
  expect(outcomes.size).toBe(2);
});

test("a flaw names the way to it", () => {
  const Note = is.object({ type: is.literal("note"), lines: is.array(is.object({ text: is.string() })) });
  const pathIn = (value: unknown) => is.byType({ note: Note }).safeParse(value).error?.issues[0]?.path;
  expect(pathIn({ type: "note", lines: [{ text: "a" }, { text: 1 }] })).toEqual(["lines", 1, "text"]);
  expect(pathIn({ type: "toString" })).toEqual(["type"]);
  expect(pathIn([])).toEqual([]);
});

test("a field called __proto__ changes no prototype", () => {
  const { data } = is.looseObject({}).safeParse(JSON.parse('{"__proto__":{"isAdmin":true}}'));
  expect(data?.isAdmin).toBeUndefined();
});
