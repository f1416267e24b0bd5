import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { expectSound, isStored, SECRET } from "../../support/scenarios/purge";

test("lines of a text go from the subject and numbered output, but a file with just one of them stays", () => {
  const [first, second] = ["schlüssel 鍵 one", "the second line of the key"];
  using repo = sandbox({ "app.txt": "one\n" });
  const agent = new HookSession(repo);
  agent.prompt(`Use ${first}\n${second}`);
  agent.write({ "key.txt": `${first}\r\n${second}\r\n` });
  agent.shell("cat -n key.txt | tail -1");
  agent.stop();
  repo.json("purge", "--text", `${first}\n${second}`, "--yes");
  expect([isStored(repo, first), isStored(repo, second)]).toEqual([false, false]);
  repo.turn("Other", { "key.txt": null, "other.txt": second });
  repo.json("purge", "--text", `${first}\n${second}`, "--yes");
  repo.json("undo");
  repo.json("redo");
  expect(repo.read("other.txt")).toBe(second);
});

test("text goes from file names, a step's paths, a title and escaped JSON, and parts and copies still work", () => {
  const secret = "geheimes-wört";
  using repo = sandbox({ "app.txt": "one\n" });
  const agent = new HookSession(repo);
  agent.prompt("Write");
  agent.write({ [`${secret}.txt`]: '"geheimes-w\\u00f6rt"', "app.txt": "two\n" });
  agent.write({ "app.txt": "three\n" });
  agent.stop();
  repo.json("undo");
  repo.json("redo");
  repo.json("fork", "--title", `About ${secret}`, "--worktree", "../fork");
  expect(repo.json("purge", "--text", secret, "--yes").notes.join()).toContain("still on disk in ‹purged›.txt");
  expect(isStored(repo, "geheimes")).toBe(false);
  repo.json("undo", "1", "--part", "3");
  expect(repo.read("app.txt")).toBe("two\n");
  repo.json("recover", repo.json("recover").copies[0].id);
  expect(repo.read("app.txt")).toBe("three\n");
  expectSound(repo);
});

test.each([
  ["text", ["--text", SECRET], []],
  ["text", ["--text", SECRET], ["--context-only"]],
  ["a folder", ["conf"], []],
  ["a folder", ["conf"], ["--context-only"]],
])("purging %s %j cleans a merge %j and its waiting digest, and the family still works", (_, target, how) => {
  using repo = sandbox({ "app.txt": "one\n" });
  const parent = repo.turn("Start", { "app.txt": "two\n" }).session;
  const fork = repo.json("fork").session;
  // The digest keeps the last 300 characters of output, which here start inside the secret.
  repo.write({ "../source": `${SECRET}${"x".repeat(285)}` });
  repo.turn("Leak", "mkdir conf; cp ../source conf/key; cat conf/key; echo b > b.txt");
  repo.json("switch", parent);
  repo.json("merge", fork, ...how);
  repo.json("purge", ...target, "--yes");
  expect(isStored(repo, SECRET.slice(-12))).toBe(false);
  expectSound(repo);
  repo.sh("rm -rf conf");
  repo.json("switch", fork, "--force");
  expect(repo.read("b.txt")).toBe("b\n");
  repo.turn("More", { "c.txt": "c\n" });
  repo.json("switch", parent);
  repo.json("merge", fork);
  expect([repo.read("b.txt"), repo.read("c.txt")]).toEqual(["b\n", "c\n"]);
});

test("a path's content goes from a sub-agent's result, and from what an earlier preview left", () => {
  using repo = sandbox({ "app.txt": "one\n" });
  const call = { itemId: "c", kind: "tool", tool: { name: "Task", input: { prompt: "Read\nkey.txt" } } };
  const notice = { kind: "notice", text: SECRET, subAgent: { call: "c", result: SECRET } };
  repo.write({ "../items": JSON.stringify([call, notice]) });
  repo.json("turn", "begin", "-m", "Something else");
  repo.json("turn", "end", "--items", "../items");
  repo.json("purge", "--text", "Something else", "--dry-run");
  repo.json("purge", "key.txt", "--yes");
  expect(isStored(repo, SECRET)).toBe(false);
});

test("content that also stood under an earlier name is reported", () => {
  using repo = sandbox({ "app.txt": "one\n" });
  repo.turn("Add", { "old.txt": SECRET });
  repo.turn("Rename", "mv old.txt new.txt");
  expect(repo.json("purge", "new.txt", "--yes").notes.join()).toContain("old.txt");
});

test("a running turn holds the purge up, so that undoing it never writes the marker into a file", () => {
  using repo = sandbox({ "app.txt": SECRET });
  repo.json("turn", "begin", "-m", "At work");
  expect(repo.refusal("purge", "--text", SECRET, "--yes").code).toBe("busy");
  repo.json("turn", "end");
  repo.json("purge", "--text", SECRET, "--yes");
  repo.json("undo");
  expect(repo.read("app.txt")).toBe(SECRET);
});
