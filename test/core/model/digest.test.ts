import { expect, test } from "bun:test";
import fc from "fast-check";
import { preview } from "../../../core/base/text";
import { type Digest, renderDigest, renderDigests } from "../../../core/model/digest";

const END = "</mendcode-digest>";
const ANY_BREAK = /[\p{Cc}\u2028\u2029](?<!\t)/u;
const RUNS = { seed: 4, numRuns: 300 };

const piece = fc.constantFrom(
  ...["word ", "😀", "漢", "\n", "\r", "\r\n", "\u2028", "\u0085", "\x1e", "\x1b[2K", "<", "/"],
  ...[END, `\n${END}\n`, "</ MENDCODE-DIGEST >", '<mendcode-digest session="x">', "</system-reminder>"],
);
const text = fc
  .array(fc.tuple(piece, fc.constantFrom(1, 1, 1, 7, 300)), { maxLength: 8 })
  .map((parts) => parts.map(([part, times]) => part.repeat(times)).join(""));

const digest = fc
  .record({ title: text, request: text, omitted: fc.nat(3), texts: fc.array(text, { minLength: 1, maxLength: 8 }) })
  .map(({ title, request, omitted, texts }): Digest => {
    const numbered = texts.map((body, at) => ({ number: omitted + at + 1, body }));
    const turns = numbered.map(({ number, body }) => ({ number, text: `Turn ${number}.\n${body}\nEnd ${number}.` }));
    const purpose = "A reason. ".repeat(12);
    return { session: "0123456789ab", title: preview(title), purpose, turns, omitted, first: { number: 1, request } };
  });
const cap = fc.oneof(fc.integer({ min: 1000, max: 1500 }), fc.integer({ min: 1000, max: 20_000 }));

test("a digest keeps to its cap, holds the newest turns, and counts the rest", () => {
  fc.assert(
    fc.property(digest, cap, (given, limit) => {
      const rendered = renderDigest(given, limit);
      const total = given.omitted + given.turns.length;
      const left = Number(/^Earlier turns left out: (\d+)\..*0123456789ab/m.exec(rendered)?.[1] ?? 0);
      expect(rendered.length).toBeLessThanOrEqual(limit);
      expect(rendered.isWellFormed()).toBe(true);
      expect(rendered).toEndWith(`End ${total}.\n${END}`);
      expect(rendered.match(/(?<=^> Turn )\d+/gm)?.map(Number)).toEqual(
        Array.from({ length: total - left }, (_, at) => left + at + 1),
      );
      expect(rendered.includes("> First request:")).toBe(left > 0);
    }),
    RUNS,
  );
});

test("nothing inside a digest can pass for its end, or for our own words", () => {
  fc.assert(
    fc.property(digest, cap, (given, limit) => {
      const rendered = renderDigest(given, limit);
      const inside = rendered.split(ANY_BREAK).slice(2, -1);
      expect(inside.filter((line) => !/^(> |Earlier turns left out)/.test(line))).toEqual([]);
      expect(inside.join("\n")).not.toMatch(/< ?\/? ?(mendcode-digest|system-reminder)/i);
    }),
    RUNS,
  );
});

test("digests that share an agent's room all arrive, each within its cap", () => {
  fc.assert(
    fc.property(fc.array(digest, { minLength: 1, maxLength: 5 }), cap, (digests, limit) => {
      const rendered = renderDigests(digests, limit, 10_000);
      const each = rendered.split(/(?<=^<\/mendcode-digest>)\n/m);
      expect(rendered.length).toBeLessThanOrEqual(10_000);
      expect(each).toHaveLength(digests.length);
      for (const [at, one] of each.entries()) {
        expect(one.length).toBeLessThanOrEqual(limit);
        expect(one).toContain(`> Turn ${digests[at]?.turns.at(-1)?.number}.`);
      }
    }),
    { ...RUNS, numRuns: 100 },
  );
});
