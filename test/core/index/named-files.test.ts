import { expect, test } from "bun:test";
import { namedFiles, projectPathOf } from "../../../core/index/named-files";
import { ClaudeLog, FORMATS, fileOf } from "../../support/agents/logs";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { imported } from "../../support/scenarios/importing";

const roots = ["/shop/.trees/fix", "/shop"];

test.each([
  ["/shop/src/a.ts", "/shop", "src/a.ts"],
  ["../a.ts", "/shop/src/lib", "src/a.ts"],
  ["/shop/.trees/fix/a.ts", "/shop", "a.ts"],
  ["/home/them/shop/src/a.ts", "/home/them/shop/", "src/a.ts"],
  ["c:\\shop\\src\\a.ts", "C:\\shop", "src/a.ts"],
  ["src\\a.ts", "C:\\shop", "src/a.ts"],
  ["/shopping/a.ts", "/shop", undefined],
  ["src/a.ts", undefined, "src/a.ts"],
  ["/home/them/a.ts", undefined, "/home/them/a.ts"],
])("%s, named in %s, is %s", (named, directory, expected) => {
  expect(projectPathOf(named, { directory, roots })).toBe(expected);
});

const PATCH = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n+*** Add File: quoted\n*** End Patch";

test.each([
  ["NotebookEdit", { notebook_path: "a" }, ["a"]],
  ["apply_patch", PATCH, ["a", "b"]],
  ["apply_patch", { patchText: PATCH }, ["a", "b"]],
  ["apply_patch", { changes: { "/shop/a": { move_path: "/shop/b" } } }, ["a", "b"]],
  ["Bash", { command: `apply_patch <<'EOF'\n${PATCH}\nEOF` }, ["a", "b"]],
  ["Bash", { command: "touch a" }, []],
  ["Read", { file_path: "a" }, []],
  ["Write", { file_path: 7 }, []],
])("the files that %s writes, given %j", (name, input, expected) => {
  const call = { itemId: "c", kind: "tool", text: "", status: "completed", tool: { name, input } };
  expect(namedFiles([call], { directory: "/shop", roots })).toEqual(expected);
  expect(namedFiles([{ ...call, status: "failed" }], { directory: "/shop", roots })).toEqual([]);
});

const found = (repo: Sandbox, file: string, ...more: string[]) =>
  repo.json("search", "--file", file, ...more).hits.map(({ preview }: { preview: string }) => preview);

/** For each format, the first turn's call as `FORMATS` writes it, and an edit in its place. */
const EDITS = {
  claude: ['"Bash","input":{"command":"ls"}', '"Edit","input":{"file_path":"/elsewhere/src/cart.ts"}'],
  codex: [/"shell","arguments":".*?}"/, '"apply_patch","arguments":"*** Begin Patch\\n*** Add File: src/cart.ts\\n"'],
  pi: ['"bash","arguments":{}', '"write","arguments":{"path":"src/cart.ts"}'],
  gemini: ['"ls","args":{}', '"replace","args":{"file_path":"/elsewhere/src/cart.ts"}'],
  opencode: [/"bash"(.*?)"input": {}/s, '"edit"$1"input": {"filePath": "/elsewhere/src/cart.ts"}'],
} as const;

test.each(Object.keys(EDITS) as (keyof typeof EDITS)[])("search --file finds a turn imported from %s", (format) => {
  using repo = sandbox({ "src/cart.ts": "a\n" });
  const [call, edit] = EDITS[format];
  imported(repo, fileOf(FORMATS[format](["Round it", "Look around"])).replace(call, edit));
  expect(found(repo, "src/cart.ts")).toEqual(["Round it"]);
  expect(found(repo, "src", "round")).toEqual(["Round it"]);
  expect(found(repo, "src/cart")).toEqual([]);
  expect(repo.json("search", "--file", "src/cart.ts").hits[0].highlights).toHaveLength(1);
});

test("a fork finds the imported turns that it inherits, and blame credits them with nothing", () => {
  using repo = sandbox({ "cart.ts": "a\n" });
  const edit = { type: "tool_use", id: "c", name: "Write", input: { file_path: "/elsewhere/cart.ts" } };
  imported(repo, new ClaudeLog().user("Round it").reply(edit).result("c", "ok").reply("Done").rows);
  repo.json("fork");
  expect(found(repo, "cart.ts", "-s", repo.json("status").session)).toEqual(["Round it"]);
  expect(JSON.stringify(repo.json("blame", "cart.ts"))).not.toContain("Round it");
});
