import { expect, test } from "bun:test";
import { BINARY, sandbox } from "../../support/sandbox";
import { spoken } from "../../support/scenarios/recording";

const ITEMS = [
  { kind: "tool", text: null, tool: { name: "edit", input: { path: "a.txt" } } },
  { kind: "agent_message", text: "Voilà." },
];

test.each([
  ["a list", JSON.stringify(ITEMS)],
  ["a list with a byte-order mark and CRLF", `\ufeff${JSON.stringify(ITEMS, null, 2).replaceAll("\n", "\r\n")}`],
  ["an object", JSON.stringify({ items: ITEMS })],
  ["one a line", `${ITEMS.map((item) => JSON.stringify(item)).join("\n\n")}\n`],
])("items given as %s become the turn's conversation", (_, stdin) => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.json("turn", "begin", "-m", "Edit", "--agent", "my-tool");
  repo.write({ "a.txt": "b\n" });
  repo.ok([BINARY, "turn", "end", "--items", "-", "--outcome", "cancelled"], { stdin });

  expect(spoken(repo)).toEqual(["user_message: Edit", "tool: edit", "agent_message: Voilà."]);
  expect(repo.json("timeline").turns).toMatchObject([{ agent: "my-tool", outcome: "cancelled", files: 1 }]);
});

test.each([
  ['{"items": [\n{"kind":"tool"},\n{"kind":NaN}\n]}', "line 3 is not valid JSON"],
  ['{"kind":"tool"}\n{"kind"', "line 2"],
  ['[{"kind":"tool"},{"text":"a"}]', "item 2 has no valid kind"],
  ['[{"kind":"tool","itemId":"a"},{"kind":"tool","itemId":"a"}]', "item 2 repeats"],
  [Buffer.from('[{"kind":"notice","text":"é"}]', "latin1"), "not UTF-8"],
])("unusable items are refused, and the turn stays open (%#)", (content, problem) => {
  using repo = sandbox();
  repo.json("turn", "begin", "-m", "Edit");
  repo.write({ "../items.json": content });

  expect(repo.refusal("turn", "end", "--items", "../items.json").message).toContain(problem);
  expect(repo.json("turn", "end").turn).toBe(1);
});

test("a turn with --pid is busy while that process lives, and interrupted after", async () => {
  using repo = sandbox();
  await using tool = Bun.spawn(["sleep", "600"]);
  repo.json("turn", "begin", "-m", "First", "--pid", String(tool.pid));
  expect(repo.refusal("turn", "begin", "-m", "Second").code).toBe("busy");
  tool.kill();
  await tool.exited;

  expect(repo.json("timeline").turns).toMatchObject([{ outcome: "interrupted" }]);
  expect(repo.refusal("turn", "begin", "-m", "Second", "--pid", String(tool.pid)).code).toBe("not_found");
});

test("a turn left open is closed by the next, and --new starts another session", () => {
  using repo = sandbox();
  const { session } = repo.json("turn", "begin", "-m", "Forgotten");
  expect(repo.turn("Next", {})).toEqual({ session, turn: 2 });
  expect(repo.json("show", "1").outcome).toBe("interrupted");
  expect(repo.refusal("turn", "end").code).toBe("not_found");
  expect(repo.turn("Apart", {}, "--new")).toEqual({ session: expect.not.stringMatching(session), turn: 1 });
});

test.each(["turn", "turn begin", "turn end --outcome fine", "turn end -m Late", "turn begin -m A --pid me", "run"])(
  "`%s` is wrong usage",
  (line) => {
    using repo = sandbox();
    expect(repo.run(...line.split(" ")).exitCode).toBe(2);
  },
);
