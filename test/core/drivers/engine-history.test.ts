import { expect, test } from "bun:test";
import { ChatServer, call, engineSite, say } from "../../support/agents/engine";
import { HookSession } from "../../support/agents/hooks";

const write = (path: string) => call("write", { path, content: "x" });

test("the model knows exactly the live turns after undo, redo, edit and fork", async () => {
  using site = engineSite();
  const { repo, model } = site;
  const seen = async () => {
    await site.send("Probe");
    repo.json("undo");
    return model.lastHistory.slice(0, -1);
  };
  await site.send("One", say("First"));
  await site.send("Two", say("Second"));
  const both = ["user: One", "assistant: First", "user: Two", "assistant: Second"];
  repo.json("undo");
  repo.json("redo");
  expect(await seen()).toEqual(both);
  repo.json("edit", "1", "2", "--text", "Revised");
  expect(await seen()).toEqual(both.with(1, "assistant: Revised"));
  repo.json("fork", "1");
  expect(await seen()).toEqual(["user: One", "assistant: Revised"]);
});

test("a partial undo ends the turn before that call", async () => {
  using site = engineSite();
  await site.send("Go", [...write("kept"), ...write("dropped")], say("Wrote both."));
  site.repo.json("undo", "--part", "2");
  await site.send("Next");
  expect([site.repo.exists("kept"), site.repo.exists("dropped")]).toEqual([true, false]);
  expect(site.model.lastHistory).toEqual([
    "user: Go",
    'call: write {"path":"kept","content":"x"}',
    "result: Wrote kept.",
    expect.stringContaining("took back"),
    "user: Next",
  ]);
});

test("a session moves between providers with its calls", async () => {
  using site = engineSite("openai-compatible");
  await site.send("One", write("a"));
  await site.send("Two", write("b"));
  const before = site.model.lastHistory;
  using other = new ChatServer("anthropic");
  other.configure(site.repo);
  expect((await site.send("Three")).outcome).toBe("completed");
  expect(other.lastHistory).toEqual([...before, "assistant: Done.", "user: Three"]);
});

test("another agent's turns enter as messages and text records, newest first within half the context", async () => {
  using site = engineSite("anthropic", undefined, { contextTokens: 1000 });
  const claude = new HookSession(site.repo);
  for (const name of ["oldest", "older", "newer", "newest"]) {
    claude.prompt(`The ${name} task`);
    claude.shell(`echo ran ${name}`);
    claude.stop("word ".repeat(120));
  }
  await site.send("Go");
  const history = site.model.lastHistory;
  expect(history[0]).toContain("left out");
  expect(history.slice(-4)).toEqual([
    "user: The newest task",
    expect.stringMatching(/^user: .*> Tool call: Bash .*> Result \(completed\): ran newest/s),
    expect.stringMatching(/^assistant: word/),
    "user: Go",
  ]);
  expect(history.join()).not.toContain("oldest");
  expect(history.slice(1, -1).join("").length).toBeLessThan(2200);
});

test("a handoff knows its parent by a digest, and a merged fork's digest stays in the history", async () => {
  using site = engineSite();
  const { repo, model } = site;
  const { session } = await site.send("Begin", say("Begun."));
  repo.json("fork");
  await site.send("Try a fork", say("Tried."));
  const fork = repo.json("status").session;
  repo.json("switch", session);
  repo.json("merge", fork, "--context-only");
  await site.send("Go on");
  await site.send("And on");
  expect(model.lastHistory.filter((line) => /<mendcode-digest.*Try a fork/s.test(line))).toHaveLength(1);

  const child = repo.json("handoff", "New goal").session;
  await site.json("send", "New goal", "-s", child);
  expect(model.lastHistory).toEqual([expect.stringMatching(/<mendcode-digest.*Asked: Begin/s), "user: New goal"]);
});

test("an attachment keeps its own name, and two files of one name stay apart", async () => {
  const name = "Größe 1.txt";
  using site = engineSite("anthropic", { [name]: "first", [`b/${name}`]: "second" });
  await site.json("send", "Look", "--attach", name, "--attach", `b/${name}`, "--agent", "builtin");
  expect(site.repo.run("show").stdout).toContain(`attached: ${name} (text/plain, 5 B)`);
  await site.send("Next");
  const sent = ["user: Look", `user: Attached file ${name}:\nfirst`, `user: Attached file ${name}:\nsecond`];
  expect(site.model.lastHistory.slice(0, 3)).toEqual(sent);
  site.repo.json("undo", "1");
  await site.json("send", "--draft");
  expect(site.model.lastHistory).toEqual(sent);
});
