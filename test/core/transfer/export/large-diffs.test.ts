import { expect, test } from "bun:test";
import { harmless } from "../../../../cli/render/export/formats";
import { fencedPieces } from "../../../../cli/render/export/markdown-text";
import { sandbox } from "../../../support/sandbox";

const TEXT = Array.from({ length: 30_000 }, (_, at) => `<é😀 "${at}">\r\n`).join("");
const LONG_LINE = "<😀>".repeat(100_000);
const TOKEN = `ghp_${"a1B2".repeat(9)}`;

test("a diff of many pieces arrives whole in every format, and a cut one says how much is gone", () => {
  using repo = sandbox();
  repo.turn("Add", { "a.txt": TEXT, "b.txt": `${LONG_LINE}\n` });
  const diff = `@@ -0,0 +1,30000 @@\n${TEXT.replace(/^(?=<)/gm, "+")}`.slice(0, -1);
  expect(repo.json("export").turns[0].changes.map(({ diff }: { diff: string }) => diff)).toEqual([
    diff,
    `@@ -0,0 +1,1 @@\n+${LONG_LINE}`,
  ]);
  const exported = (...flags: string[]) => repo.run("export", "--format", ...flags).stdout;
  expect(exported("md", "--full")).toContain(`\`\`\`diff\n${`${diff}\n`.replaceAll("\r\n", "\n")}\`\`\`\n`);
  const page = exported("html", "--full");
  expect(page.match(/<ins>&lt;é😀 &quot;\d+&quot;&gt;<\/ins>/g)).toHaveLength(30_000);
  expect(page).toContain('<div data-new="30000"><ins>&lt;é😀 &quot;29999');
  expect(page).toContain(`<ins>${Bun.escapeHTML(LONG_LINE)}</ins>`);
  const gone = Buffer.byteLength(diff.split("\n").slice(300).join("\n")).toLocaleString("en");
  expect(exported("md")).toContain(`29,701 lines (${gone} bytes) left out`);
});

test("a rename shows nothing of a withheld file, and its other path is redacted too", () => {
  const kept = "a line that both have\n".repeat(20);
  using repo = sandbox({ ".gitattributes": "vault filter=crypt\n", vault: `${kept}private\n`, [TOKEN]: "text\n" });
  repo.turn("Move", { vault: null, open: kept, [TOKEN]: null, plain: "text\n" });
  const { stdout } = repo.run("export");
  expect(JSON.parse(stdout).turns[0].changes).toContainEqual(
    expect.objectContaining({ path: "open", renamedFrom: "vault", withheld: "filtered" }),
  );
  expect(stdout).not.toContain("private");
  expect(stdout).not.toContain(TOKEN);
  expect(repo.run("export", "--sanitize").stdout).not.toMatch(/vault|open|plain/);
});

test("a fence and a line end that are split between pieces are seen whole", () => {
  expect([...fencedPieces([" ``", "`", "`` x"], "diff")][0]).toBe("``````diff\n");
  expect([...harmless(["a\r", "\nb\r", "c\r"])].join("")).toBe("a\nb\\u000dc\\u000d");
});
