import { expect, test } from "bun:test";
import fc from "fast-check";
import { outlineOf } from "../../../core/agents/shared/logs/outline";
import { seeded } from "../../support/samples/git-layer";

/** The document put together from its pieces, or undefined if it has no outline or a piece is not JSON. */
function reassembled(text: string): unknown {
  const file = Buffer.from(text);
  const outline = outlineOf((start, end) => file.subarray(start, end), file.length);
  try {
    const document = outline && JSON.parse(outline.frame.toString());
    for (const [key, entries] of outline?.lists ?? [])
      document[key] = entries.map(({ start, end }) => JSON.parse(file.toString("utf8", start, end)));
    return document;
  } catch {
    return undefined;
  }
}

const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom("\\", '"],', { turns: [1] }, ["messages", []]));
const documents = fc
  .tuple(fc.record({ a: value, turns: fc.array(value), messages: fc.array(value), z: value }), fc.nat(2))
  .map(([document, indent]) => JSON.stringify(document, null, indent));

test("a document's pieces are the whole of it", () => {
  fc.assert(
    fc.property(documents, (text) => expect(reassembled(text)).toEqual(JSON.parse(text))),
    seeded(200),
  );
  const long = { turns: ["\\".repeat(70_000), `x${'"'.repeat(70_000)}`] };
  expect(reassembled(JSON.stringify(long))).toEqual(long);
});

test("pieces of a damaged document pass only if the whole would", () => {
  const property = fc.property(documents, fc.nat(), fc.constantFrom("", ...',"[]{}\\x'), (text, at, damage) => {
    const damaged = text.slice(0, at % text.length) + damage + text.slice((at % text.length) + 1);
    const pieces = reassembled(damaged);
    if (pieces !== undefined) expect(pieces).toEqual(JSON.parse(damaged));
  });
  fc.assert(property, seeded(500));
  for (const text of ['{"turns":[1,]}', '{"turns":[,1]}', '{"turns":[1}}', '{"turns":[1]}{}'])
    expect(reassembled(text)).toBeUndefined();
});
