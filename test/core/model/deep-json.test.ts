import { expect, test } from "bun:test";
import { cutNesting, nestsDeeperThan, TOO_DEEP } from "../../../git/base/nesting";
import { call, engineSite } from "../../support/agents/engine";
import { HookSession } from "../../support/agents/hooks";
import { ClaudeLog } from "../../support/agents/logs";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { imported, saved } from "../../support/scenarios/importing";

const nested = (levels: number) => "[".repeat(levels) + "]".repeat(levels);
const DEEP = nested(200_000);
const items = (input: string) => `[{"kind":"tool","tool":{"name":"x","input":{"kept":1,"deep":${input}}}}]`;

function expectCutInput(repo: Sandbox): void {
  const { stdout } = repo.run("show", "--json");
  const item = JSON.parse(stdout).items.find(({ kind }: { kind: string }) => kind === "tool");
  expect(item).toMatchObject({ truncated: true, tool: { input: { kept: 1 } } });
  expect(JSON.stringify(item.tool.input.deep)).toBe(`${"[".repeat(63)}"${TOO_DEEP}"${"]".repeat(63)}`);
  expect(repo.json("replay", "--strict").damage).toEqual([]);
}

test.each([
  [[[1]], 2, [[1]]],
  [[[1], 2], 1, [TOO_DEEP, 2]],
  [{ a: { b: {} }, c: null }, 2, { a: { b: TOO_DEEP }, c: null }],
  ["text", 0, "text"],
])("%j cut to %d levels", (value, levels, cut) => {
  expect(cutNesting(value, levels)).toEqual(cut);
  expect(nestsDeeperThan(cut, levels)).toBe(false);
});

test.each([100, 4000, 200_000])("turn end --items cuts an input of %d levels", (levels) => {
  using repo = sandbox();
  repo.json("turn", "begin", "-m", "Deep");
  repo.json("turn", "end", "--items", saved(repo, items(nested(levels))));
  expectCutInput(repo);
});

test("deep items that are not valid JSON are refused as such", () => {
  using repo = sandbox();
  repo.json("turn", "begin", "-m", "Deep");
  expect(repo.refusal("turn", "end", "--items", saved(repo, "[".repeat(200_000))).message).toContain("not valid JSON");
});

test("hooks record a turn whose payloads and log hold a deep input, and it can be undone", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const claude = new HookSession(repo);
  const input = { kept: 1, deep: "DEEP" };
  const deepen = (text: string) => text.replace('"DEEP"', DEEP);
  const send = (event: string) => {
    const payload = claude.payload(event, { tool_name: "Bash", tool_input: input, tool_use_id: "toolu_1" });
    repo.ok([BINARY, "hook", "claude"], { stdin: deepen(payload) });
  };
  claude.prompt("Deep");
  claude.row("assistant", [{ type: "tool_use", id: "toolu_1", name: "Bash", input }]);
  repo.write({ [claude.log]: deepen(repo.read(claude.log)) });
  send("PreToolUse");
  repo.write({ "a.txt": "two\n" });
  send("PostToolUse");
  claude.row("user", [{ type: "tool_result", tool_use_id: "toolu_1", content: "" }]);
  claude.stop();
  expectCutInput(repo);
  expect(repo.exists(".git/mendcode/faults.log")).toBe(false);
  repo.json("undo");
  expect(repo.read("a.txt")).toBe("one\n");
});

test("an import cuts a deep input", () => {
  using repo = sandbox();
  const log = new ClaudeLog().turn("One").text.replace('{"command":"ls"}', `{"kept":1,"deep":${DEEP}}`);
  repo.json("switch", imported(repo, log).id);
  expectCutInput(repo);
});

test("the engine records a model's deep input, and goes on", async () => {
  using site = engineSite();
  const turn = await site.send("Deep", call("read", { kept: 1, deep: JSON.parse(nested(5000)) }));
  expect(turn.outcome).toBe("completed");
  expectCutInput(site.repo);
});
