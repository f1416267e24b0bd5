import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { lines, refusedUnchanged } from "../../support/scenarios/history";

function afterTurnOnLine5() {
  const repo = sandbox({ "f.txt": lines(), "other.txt": "other\n" });
  repo.turn("Edit line 5", { "f.txt": lines({ 5: "turn" }), "made/new.txt": "new\n" });
  return repo;
}

test("files that the user later edits or adds survive, also inside a folder that the turn made", () => {
  using repo = afterTurnOnLine5();
  repo.write({ "other.txt": "mine\n", "added.txt": "mine\n", "made/mine.txt": "mine\n" });
  expect(repo.json("undo").files).toMatchObject({ restored: ["f.txt"], removed: ["made/new.txt"] });
  for (const path of ["other.txt", "added.txt", "made/mine.txt"]) expect(repo.read(path)).toBe("mine\n");
});

test("a later edit to another line stops undo, which points to --merge, which keeps it", () => {
  using repo = afterTurnOnLine5();
  repo.write({ "f.txt": lines({ 5: "turn", 40: "mine" }) });
  expect(refusedUnchanged(repo, "undo")).toEqual({
    code: "conflict",
    message: "f.txt is no longer as turn 1 left it. Nothing was changed.",
    hint: expect.stringContaining("--merge would succeed"),
  });
  repo.json("undo", "--merge");
  expect(repo.read("f.txt")).toBe(lines({ 40: "mine" }));
  repo.json("redo");
  expect(repo.read("f.txt")).toBe(lines({ 5: "turn", 40: "mine" }));
});

test.each([
  ["edits the same line", "sed -i.bak s/turn/mine/ f.txt"],
  ["deletes the file", "rm f.txt"],
  ["edits a file that the turn made", "echo mine >> made/new.txt"],
  ["makes the file binary", "printf '\\0' >> f.txt"],
  ["puts a link in its place", "rm f.txt; ln -s other.txt f.txt"],
  ["puts a folder in its place", "rm f.txt; mkdir -p f.txt/d/empty; echo mine > f.txt/d/mine; chmod 600 f.txt/d/mine"],
])("when the user %s, undo and --merge refuse, and redo or recover takes back --force", (_, script) => {
  using repo = afterTurnOnLine5();
  repo.sh(script);
  const mine = repo.state();
  expect(refusedUnchanged(repo, "undo").hint).toContain("--merge cannot");
  expect(refusedUnchanged(repo, "undo", "--merge").code).toBe("conflict");
  repo.json("undo", "--force");
  expect([repo.read("f.txt"), repo.exists("made")]).toEqual([lines(), false]);
  repo.json("redo");
  expect(repo.state()).toEqual(mine);

  const { copy } = repo.json("undo", "--force");
  repo.turn("End redo", "true");
  repo.git("gc", "--quiet", "--prune=now");
  repo.json("recover", copy);
  expect(repo.state()).toEqual(mine);
});

test("--merge keeps the user's permissions, line ends and bytes that are not UTF-8", () => {
  const text = (edits: Record<number, string>) => Buffer.from(lines(edits).replaceAll("\n", "\r\n").trim(), "latin1");
  using repo = sandbox({ "f.txt": text({ 50: "constructor" }) });
  repo.turn("Edit", { "f.txt": text({ 5: "turn", 50: "constructor" }) });
  repo.write({ "f.txt": text({ 5: "turn", 40: "café", 50: "constructor" }) });
  repo.write({ "../wanted/f.txt": text({ 40: "café", 50: "constructor" }) });
  repo.sh("chmod 700 f.txt ../wanted/f.txt");
  repo.json("undo", "--merge");
  expect(repo.state()).toEqual(repo.state(`${repo.base}/wanted`));
});

test("--merge copes with a long file of repeated lines, such as a lockfile", () => {
  const lock = (edits: Record<number, string>) =>
    Array.from({ length: 20_000 }, (_, at) => `"p${at}": {\n  "dev": ${edits[at] ?? "true"}\n},\n`).join("");
  using repo = sandbox({ lock: lock({}) });
  repo.turn("Edit", { lock: lock({ 3: "turn", 19000: "turn" }) });
  repo.write({ lock: lock({ 3: "turn", 9000: "mine", 19000: "turn" }) });
  repo.json("undo", "--merge");
  expect(repo.read("lock") === lock({ 9000: "mine" })).toBe(true);
});

test("edits between two turns survive when both are undone", () => {
  using repo = afterTurnOnLine5();
  repo.write({ "f.txt": lines({ 5: "turn", 20: "mine" }), "other.txt": "mine\n" });
  repo.turn("Edit line 40", { "f.txt": lines({ 5: "turn", 20: "mine", 40: "turn" }), "other.txt": "turn\n" });
  expect(refusedUnchanged(repo, "undo", "1").message).toStartWith("f.txt has other changes, made between or after");
  repo.json("undo", "1", "--merge");
  expect([repo.read("f.txt"), repo.read("other.txt")]).toEqual([lines({ 20: "mine" }), "mine\n"]);
});

test("edits made after an interrupt survive when both turns are undone", () => {
  using repo = sandbox({ "a.txt": "a\n", "b.txt": "b\n" });
  const agent = new HookSession(repo);
  agent.prompt("First");
  agent.write({ "a.txt": "turn\n" });
  agent.interrupt();
  repo.write({ "b.txt": "mine\n", "mine.txt": "mine\n" });
  agent.prompt("Second");
  agent.write({ "c.txt": "turn\n" });
  agent.stop();
  expect(repo.json("undo", "1").files).toMatchObject({ restored: ["a.txt"], removed: ["c.txt"] });
  expect([repo.read("b.txt"), repo.read("mine.txt")]).toEqual(["mine\n", "mine\n"]);
});

test.each([
  ["a file", "echo mine > mine"],
  ["an empty folder", "mkdir mine"],
])("%s that appears after a shell call was interrupted is of unknown authorship", (_, script) => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("Work");
  agent.write({ "a.txt": "turn\n" });
  agent.startCall("Bash", { command: "make" });
  agent.interrupt();
  repo.sh(script);
  expect(repo.refusal("undo").message).toStartWith("It is not known who changed mine:");
  expect(repo.json("undo", "--keep-unknown").files.skipped).toEqual([{ path: "mine", reason: "unknown" }]);
  expect([repo.read("a.txt"), repo.exists("mine")]).toEqual(["a\n", true]);
});

test("edits made between the tool calls of a running turn are left, and reported", () => {
  using repo = sandbox({ "f.txt": lines(), "g.txt": "g\n" });
  const agent = new HookSession(repo);
  agent.prompt("Work");
  repo.write({ "f.txt": lines({ 40: "mine" }) });
  agent.write({ "f.txt": lines({ 5: "turn", 40: "mine" }) });
  repo.write({ "g.txt": "mine\n" });
  agent.shell("echo x > x");
  agent.stop();
  const skipped = [{ path: "g.txt", reason: "outside" }];
  expect(repo.json("undo").files).toEqual({ restored: ["f.txt"], removed: ["x"], skipped });
  expect([repo.read("f.txt"), repo.read("g.txt")]).toEqual([lines({ 40: "mine" }), "mine\n"]);
});

test("an edit between two of the turn's writes to one file stays", () => {
  using repo = sandbox({ "f.txt": lines() });
  const agent = new HookSession(repo);
  agent.prompt("Work");
  agent.write({ "f.txt": lines({ 5: "turn" }) });
  agent.shell("true");
  repo.write({ "f.txt": lines({ 5: "turn", 20: "mine" }) });
  agent.write({ "f.txt": lines({ 5: "turn", 20: "mine", 40: "turn" }) });
  agent.stop();
  expect(repo.json("undo").complete).toBe(true);
  expect(repo.read("f.txt")).toBe(lines({ 20: "mine" }));
});

test("the diff of a turn that was cut off inside a call names what undo will ask about", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("Edit");
  agent.startCall("Bash", { command: "edit; sleep 20" });
  repo.write({ "a.txt": "b\n" });
  agent.interrupt();
  expect(repo.run("diff").stderr).toStartWith("hint: a.txt changed after a call was cut off");
  expect(repo.run("diff").stderr).not.toContain("changed no files");
  expect(repo.run("diff", "1", "--worktree").stdout).toContain("+b");
});
