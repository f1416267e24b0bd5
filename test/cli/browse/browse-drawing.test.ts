import { expect, test } from "bun:test";
import fc from "fast-check";
import picocolors from "picocolors";
import { showMarkdown } from "../../../cli/render/markdown";
import { drawFrame, layoutOf } from "../../../cli/screen/draw";
import { Forest } from "../../../cli/screen/forest";
import { Preview } from "../../../cli/screen/preview";
import { treeRows } from "../../../cli/screen/rows";
import { INITIAL_STATE } from "../../../cli/screen/state";
import { openWorkspace } from "../../../core/record/lock";
import { sandbox } from "../../support/sandbox";
import { call, HOSTILE, reply, talk } from "../../support/scenarios/export";

const [plain, coloured] = [picocolors.createColors(false), picocolors.createColors(true)];

/** Anything that a terminal would act on, other than the styles that we set. */
function controlsIn(line: string): string[] {
  return line.replace(/\p{Cc}\[[\d;]+m/gu, "").match(/[\p{Cc}\u202a-\u202e]/gu) ?? [];
}

test.each([
  ["a **bold** and `coded` word wraps", ["a bold and `coded`", "word wraps"]],
  ["- one\n  1. two words that wrap\n- three", ["• one", "  1. two words that", "     wrap", "• three"]],
  ["# Title\n```\nif (a)\n\tb();\n```\n> said", ["# Title", "", "│ if (a)", "│     b();", "", "> said"]],
  ["|a|b|\n|-|-|\n|日本|2|", ["a     b", "───────", "日本  2"]],
  ["|a|b|\n|-|-|\n|far too wide|for the pane|", ["a: far too wide", "b: for the pane"]],
  ["[x](http://a.b) <b>", ["x (http://a.b) <b>"]],
  ["&#x202e;evil", ["\\u202eevil"]],
])("Markdown: %j", (text, lines) => {
  expect(showMarkdown(text, 20, plain)).toEqual(lines);
});

test("a style that wraps is opened again on the next line", () => {
  expect(showMarkdown("**one two**", 4, coloured)).toEqual(["\x1b[1mone\x1b[22m", "\x1b[1mtwo\x1b[22m"]);
});

test("any Markdown fits its width and holds no control code", () => {
  const pieces = [..."\n\t *`_|語🎉", "\n\n", "> ", "- ", "1. ", "# ", "```", "|-|", "word", "\x1b]0;", "&#27;", "\r"];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 60, size: "max" }).map((parts) => parts.join(""));
  const property = fc.property(texts, fc.integer({ min: 18, max: 60 }), (text, width) => {
    const lines = showMarkdown(text, width, coloured);
    expect(lines.filter((line) => Bun.stringWidth(line) > width || controlsIn(line).length > 0)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a frame fills any size exactly, and holds no recorded control code", async () => {
  using repo = sandbox({ "a.txt": "0\n" });
  const text = `日本語🎉\t${HOSTILE}`;
  talk(repo, text, [call(text, { command: text }, text), reply(text)], { "語\x1b[2J": text });
  for (let depth = 0; depth < 3; depth++) repo.json("fork", "--title", "語".repeat(40));
  const { repository } = await openWorkspace({ cwd: repo.root, env: repo.env, now: Date.now, uuid: () => "" });
  const forest = new Forest(repository, repo.json("status").session);
  const rows = treeRows(forest, INITIAL_STATE);
  const cases = fc.record({
    size: fc.record({ columns: fc.integer({ min: 1, max: 200 }), rows: fc.integer({ min: 1, max: 50 }) }),
    row: fc.constantFrom(...rows),
    focus: fc.constantFrom("list", "preview"),
    tab: fc.constantFrom("conversation", "diff"),
    query: fc.constantFrom("", "語".repeat(90)),
    dialog: fc.constantFrom(undefined, { title: "語".repeat(90), body: ["word ".repeat(200)], input: "語".repeat(90) }),
  });
  const property = fc.property(cases, ({ size, row, dialog, ...chosen }) => {
    const layout = layoutOf(size);
    const preview = new Preview(row, chosen.tab, { width: layout.paneWidth, theme: coloured, isFull: true });
    const shown = { rows, more: false, cursor: rows.indexOf(row), top: 0, preview, dialog, current: forest.current };
    const state = { ...INITIAL_STATE, ...chosen };
    const lines = drawFrame({ ...shown, state, title: "mendcode", theme: coloured, now: 0 }, layout);
    expect(lines).toHaveLength(size.rows);
    expect(lines.filter((line) => Bun.stringWidth(line) > size.columns || controlsIn(line).length > 0)).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
