import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { countTo, lines, liveNumbers, refusedUnchanged } from "../../support/scenarios/history";

test("redo restores the last group, and --all every one with the original commits", () => {
  using repo = sandbox();
  const ref = `mendcode/sessions/${countTo(repo, 4)}`;
  const tip = repo.git("rev-parse", ref);
  expect(repo.refusal("redo").code).toBe("nothing_to_redo");
  for (const turn of ["4", "3", "1"]) repo.json("undo", turn);
  expect(repo.json("redo")).toMatchObject({ turns: [1, 2], canRedo: true });
  expect(repo.read("n.txt")).toBe("2\n");
  expect(repo.json("redo", "--all")).toMatchObject({ turns: [3, 4], canRedo: false });
  expect([repo.read("n.txt"), repo.git("rev-parse", ref)]).toEqual(["4\n", tip]);
});

test("a new turn ends redo, while hand edits and labels do not", () => {
  using repo = sandbox();
  countTo(repo, 2);
  repo.json("undo");
  repo.write({ "mine.txt": "mine\n" });
  repo.json("label", "kept");
  repo.json("redo");
  expect([repo.read("n.txt"), repo.read("mine.txt")]).toEqual(["2\n", "mine\n"]);
  repo.json("undo");
  repo.turn("Instead", "true");
  expect(repo.refusal("redo").code).toBe("nothing_to_redo");
  expect([liveNumbers(repo), repo.json("show", "2").prompt]).toEqual([[1, 3], "Turn 2"]);
});

test("an edit made after the undo stops redo, and --merge keeps it", () => {
  using repo = sandbox({ "f.txt": lines() });
  repo.turn("Edit", { "f.txt": lines({ 5: "turn" }) });
  repo.json("undo");
  repo.write({ "f.txt": lines({ 40: "mine" }) });
  expect(refusedUnchanged(repo, "redo").message).toStartWith("f.txt is no longer as the undo left it.");
  repo.json("redo", "--merge");
  expect(repo.read("f.txt")).toBe(lines({ 5: "turn", 40: "mine" }));
});

test("redo does not bring back a file that the user had removed, from a turn that left it alone", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.turn("One", "echo 1 > one");
  repo.write({ "a.txt": null });
  repo.turn("Two", "echo 2 > two");
  repo.json("undo", "1");
  expect(repo.json("redo").files.restored).toEqual(["one", "two"]);
  expect(repo.exists("a.txt")).toBe(false);
});

test("the tokens of undone turns stay counted", () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  agent.prompt("Talk");
  agent.stop();
  repo.json("undo");
  expect(repo.json("sessions").sessions).toMatchObject([{ turns: 0, usage: { input: 100, output: 20 } }]);
});

test("a dry run shows content that only a safety copy holds", () => {
  using repo = sandbox({ "a.txt": "start\n" });
  repo.turn("Edit", { "a.txt": "turn\n" });
  repo.write({ "a.txt": "mine\n" });
  const { copy } = repo.json("undo", "--force");
  for (const command of [["redo"], ["recover", copy]])
    expect(repo.json(...command, "--dry-run").patch).toContain("-start\n+mine\n");
});
