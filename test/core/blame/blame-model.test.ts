import { expect, test } from "bun:test";
import fc from "fast-check";
import { blame } from "../../../core/blame/blame";
import { openWorkspace } from "../../../core/record/lock";
import { matchLines, UNMATCHED } from "../../../git/diff/line-matches";
import { sandbox } from "../../support/sandbox";

const change = fc.record({
  by: fc.constantFrom("turn", "turn", "new session", "user"),
  at: fc.nat(12),
  removes: fc.nat(1),
  adds: fc.nat(2),
  renames: fc.constantFrom(false, false, true),
});

test("blame agrees with a model in which every line remembers its writer", async () => {
  const property = fc.asyncProperty(fc.array(change, { minLength: 4, maxLength: 7 }), async (changes) => {
    const model = Array.from({ length: 40 }, (_, at): { text: string; writer?: string } => ({ text: `first ${at}` }));
    const content = () => model.map(({ text }) => `${text}\n`).join("");
    let path = "start.txt";
    using repo = sandbox({ [path]: content() });
    for (const [step, { by, at, removes, adds, renames }] of changes.entries()) {
      const writer = by === "user" ? undefined : `Step ${step}`;
      model.splice(at, removes, ...Array.from({ length: adds }, (_, line) => ({ text: `${step}.${line}`, writer })));
      const old = path;
      if (renames) path = `name${step}.txt`;
      const files = { [old]: null, [path]: content() };
      if (writer) repo.turn(writer, files, ...(by === "new session" ? ["--new"] : []));
      else repo.write(files);
    }
    const { repository } = await openWorkspace({ cwd: repo.root, env: repo.env, now: Date.now, uuid: () => "" });
    const lines = blame(repository, path).lines.map(({ text, author }) => ({ text, writer: author?.preview }));
    expect(lines).toEqual(model);
  });
  await fc.assert(property, {
    seed: Number(process.env.MENDCODE_SEED ?? 1),
    numRuns: Number(process.env.MENDCODE_RUNS ?? 8),
  });
});

test("lines that have all moved are still paired", () => {
  const lines = Array.from({ length: 3000 }, (_, at) => String(at));
  expect([...matchLines(["new", ...lines.toReversed()], lines)]).toEqual([UNMATCHED, ...lines.map(Number).reverse()]);
});
