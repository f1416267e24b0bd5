import { expect, test } from "bun:test";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { codeSpan, contained, fenced, literal } from "../../../../cli/render/export/markdown-text";
import { sandbox } from "../../../support/sandbox";
import { call, exported, HOSTILE, numbered, reply, talk, thought } from "../../../support/scenarios/export";

/** A viewer that lets HTML through. */
const viewer = MarkdownIt({ html: true });

test("Markdown reads as a document", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const items = [thought("Easy."), call("Bash", { command: "make" }, "\x1b[31mno\x1b[0m\n", "failed"), reply("# Done")];
  talk(repo, "Change *it*", items, { "a.txt": "b\n" });

  expect(exported(repo, "markdown", "--no-metadata", "--no-timestamps").split("\n\n")).toEqual([
    "# Change \\*it\\*",
    `session ${repo.json("status").session}`,
    "## Turn 1",
    ...["**User**", "> Change *it*", "**Thinking**", "> Easy."],
    ...["**Tool: Bash** `make` (failed)", "```text\nno\n```", "**Agent**", "### Done"],
    ...["### Changed files", "`a.txt` +1 −1", "```diff\n@@ -1,1 +1,1 @@\n-a\n+b\n```"],
    ...["---", "Exported by mendcode.\n"],
  ]);
});

test("a long first prompt makes a heading that ends between words", () => {
  using repo = sandbox();
  talk(repo, "Please ".repeat(30), []);
  expect(exported(repo, "markdown")).toStartWith(`# ${"Please ".repeat(17).trim()}…\n`);
});

test("long tool output and diffs are cut, with how much, unless --full is given", () => {
  using repo = sandbox();
  const items = [call("Bash", {}, numbered("line", 100)), call("Write", { content: `x${"😀".repeat(5000)}y` }, "")];
  talk(repo, "Print", items, { "big.txt": numbered("row", 400) });

  const text = exported(repo, "markdown");
  expect(text).toContain("line 20\n… truncated: 60 lines (480 bytes) left out …\nline 81\n");
  expect(text).toContain("😀\n… truncated: 12,004 bytes left out …\n😀");
  expect(text).toContain("+row 299\n\\ … truncated: 101 lines (908 bytes) left out …\n```");
  expect(text).toContain("This export is truncated");
  expect(repo.json("export", "-o", "cut.md").truncated).toBe(true);
  const full = exported(repo, "markdown", "--full");
  expect(full).toMatch(/line 50\n.*\+row 400\n/s);
  expect(full).not.toContain("truncated");
});

test("recorded text brings no HTML, image or control character, and leaves the next turn standing", () => {
  using repo = sandbox();
  const items = [call(HOSTILE, HOSTILE, `\`\`\`\n${HOSTILE}`), reply(`${HOSTILE}\n\n\`\`\`\`html\n<b>open`)];
  talk(repo, HOSTILE, items, { "<img src=x>`.txt": HOSTILE });
  talk(repo, "Next", []);

  const text = exported(repo, "markdown");
  const page = viewer.render(text);
  expect(text).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(page).not.toMatch(/<(?:script|img|style|iframe|!--)/);
  expect(page).toContain("&lt;b&gt;open\n</code>");
  expect(page).toContain("<h2>Turn 2</h2>");
});

test("no mixture of fences, lists and tags swallows what follows it", () => {
  const pieces = ["```", "````", "~~~", "`", "\n", "\n\n", "  ", "    ", "- ", "> ", "<!--", "<pre>", "\\", "a"];
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 14, size: "max" }).map((parts) => parts.join(""));
  fc.assert(
    fc.property(texts, (text) => {
      for (const block of [contained(text), fenced(text), `x ${codeSpan(text)}`, `x ${literal(text)}`])
        expect(viewer.render(`${block}\n\n## Next`)).toEndWith("<h2>Next</h2>\n");
    }),
    { seed: 7, numRuns: 2000 },
  );
});
