import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { imported } from "../../support/scenarios/importing";

function recorded(config = "edit: { enabled: true }\n") {
  const repo = sandbox({ ".mendcode.yaml": config });
  const agent = new HookSession(repo);
  agent.prompt("Make two files");
  agent.shell("echo a > a.txt; echo first output");
  agent.shell("echo b > b.txt; echo second output");
  agent.stop("Both are made.");
  return Object.assign(repo, { agent });
}

const texts = (repo: Sandbox, ...args: string[]) =>
  repo.json("show", "1", ...args).items.map(({ text }: { text: string }) => text.trim());

test("edit is off until config allows it", () => {
  using repo = recorded("");
  expect(repo.refusal("edit", "1", "1", "--text", "Other").hint).toContain("edit: { enabled: true }");
});

test("the listing names each message and part", () => {
  using repo = recorded();
  expect(repo.run("edit").stdout.split("\n").slice(1)).toEqual([
    "1    prompt  Make two files",
    "2.1  tool    Bash echo a > a.txt; echo first output → first output",
    "2.2  tool    Bash echo b > b.txt; echo second output → second output",
    "2.3  reply   Both are made.",
    "",
  ]);
});

test("a revision reaches every reader and a fork, while the original and the files stay", () => {
  using repo = recorded();
  const [files, { session, turns }] = [repo.state(), repo.json("timeline")];
  repo.json("edit", "1", "1", "--text", "Create a pair");
  repo.json("edit", "1", "2.1", "--delete");
  repo.ok([BINARY, "edit", "1", "2", "--file", "-"], { stdin: "One is made.\n" });

  expect(texts(repo)).toEqual(["Create a pair", "second output", "One is made."]);
  expect(repo.json("timeline").turns).toMatchObject([{ preview: "Create a pair", revised: true, files: 2 }]);
  expect(repo.json("sessions").sessions[0].title).toBe("Create a pair");
  expect(repo.state()).toEqual(files);
  repo.git("gc", "--quiet", "--prune=now");
  expect(repo.git("show", `${turns[0].commit}:turn.json`)).toContain("first output");
  expect(repo.json("fork").session).not.toBe(session);
  expect(texts(repo)).toEqual(["Create a pair", "second output", "One is made."]);
  expect(repo.run("doctor").stdout).not.toContain("damaged");
  expect(repo.json("undo")).toMatchObject({ prompt: "Create a pair", files: { removed: ["a.txt", "b.txt"] } });
  expect(repo.fsck()).toBe("");
});

test("a call keeps its number for undo --part when an earlier one is deleted", () => {
  using repo = recorded();
  repo.json("edit", "1", "2.1", "--delete");
  expect(repo.run("show").stdout).toContain("[2] Bash echo b");
  expect(repo.json("undo", "--part", "2").files.removed).toEqual(["b.txt"]);
});

test("a stale revision changes nothing", () => {
  using repo = recorded();
  const { revision } = repo.json("edit");
  const next = repo.json("edit", "1", "2.3", "--text", "Mine", "--expect-revision", `${revision}`).revision;
  const refs = repo.git("for-each-ref");
  expect(repo.refusal("edit", "1", "2.3", "--delete", "--expect-revision", `${revision}`)).toMatchObject({
    code: "conflict",
    message: expect.stringContaining(`revision ${next}`),
  });
  expect(repo.git("for-each-ref")).toBe(refs);
});

test("a running turn makes the session busy", () => {
  using repo = recorded();
  repo.agent.prompt("More");
  expect(repo.refusal("edit", "1", "2.3", "--delete").code).toBe("busy");
});

test("new text is redacted", () => {
  using repo = recorded();
  const token = `ghp_${"a1B2".repeat(9)}`;
  repo.json("edit", "1", "1", "--text", `Use ${token}`);
  expect(texts(repo)[0]).toBe("Use ‹secret:1›");
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain(token);
});

test("what the agent's own history lacks is refused", () => {
  using repo = recorded();
  repo.agent.prompt("Say something");
  repo.agent.send("Stop", { last_assistant_message: "Never logged" });
  expect(repo.refusal("edit", "2", "2", "--text", "Other").message).toContain("cannot be matched exactly");
});

test("of two equal replies, the agent's history loses the one that was named", () => {
  using repo = recorded();
  repo.agent.prompt("Twice");
  repo.agent.row("assistant", [{ type: "text", text: "Same" }]);
  repo.agent.shell("echo between");
  repo.agent.stop("Same");
  repo.json("edit", "2", "2.1", "--text", "Changed");
  const { nativeId } = repo.json("resume");
  expect(repo.sh(`cat "$HOME"/.claude/projects/*/${nativeId}.jsonl`)).toMatch(/Changed.*between.*Same/s);
});

test("a turn with no agent's history can lose any message", () => {
  using repo = sandbox({ ".mendcode.yaml": "edit: { enabled: true }\n" });
  repo.turn("Count", "echo one");
  repo.json("edit", "1", "1", "--delete");
  expect(texts(repo)).toEqual(["one"]);
});

test.each([
  ["a part that is not there", ["2.9", "--delete"], "not_found"],
  ["a prompt whose reply stays", ["1", "--delete"], "conflict"],
  ["an empty text", ["1", "--text", " "], "invalid_input"],
  ["the same text", ["1", "--text", "Make two files"], "nothing_new"],
])("%s is refused", (_, args, code) => {
  using repo = recorded();
  expect(repo.refusal("edit", "1", ...args).code).toBe(code);
});

test("old words live on neither in an imported title nor in a sub-agent's result", () => {
  using repo = sandbox({ ".mendcode.yaml": "edit: { enabled: true }\n" });
  const items = [
    { itemId: "a", kind: "user_message", text: "ls", source: "shell" },
    { itemId: "b", kind: "user_message", text: "Old prompt" },
    { itemId: "c", kind: "tool", text: "Old result", subAgent: { call: "c", result: "Old result" } },
  ];
  const turns = [{ turnId: "t", items }];
  imported(repo, [{ format: "mendcode-session@1", sessionId: "s", title: "Old prompt", turns }]);
  repo.json("edit", "1", "2", "--text", "New prompt");
  repo.json("edit", "1", "3", "--text", "New result");
  expect(repo.json("export").title).toBe("New prompt");
  expect(repo.run("export").stdout).not.toContain("Old");
});
