import { expect, test } from "bun:test";
import { call, say } from "../../support/agents/engine";
import { engineProject } from "../../support/scenarios/queueing";
import { gate } from "../../support/scenarios/recording";
import { result, start } from "../../support/scenarios/sending";

/** A session on the engine, with a fork in a worktree of its own. */
function family() {
  const project = engineProject();
  const { repo, model } = project;
  const closed = repo.turn("Closed", "true").session;
  const own = repo.turn("Start", "true", "--new").session;
  const { session: fork, directory } = repo.json("fork", "--worktree");
  /** Has the engine make one call. Returns that call's result, as the model got it. */
  const use = async (name: string, input: object, ...flags: string[]) => {
    model.script("Manage", call(name, input));
    await result(repo, "send", "Manage", "-s", own, ...flags);
    return model.lastHistory.at(-1) ?? "";
  };
  return { ...project, closed, own, fork, directory, use };
}

test("nothing is done to another session without consent, nor to a closed one with it", async () => {
  using project = family();
  const { repo, closed, fork, directory, use } = project;
  repo.json("-C", directory, "run", "--", "touch", "new.txt");
  const tips = () => repo.git("rev-parse", `mendcode/journal/${fork}`, `mendcode/journal/${closed}`);
  const before = tips();
  for (const name of ["message_session", "wait_for_session", "interrupt_session", "merge_session", "settle_session"]) {
    expect(await use(name, { session: fork, text: "Hello" }, "--allow", "write,command")).toContain("did not allow");
    expect(await use(name, { session: closed, text: "Hello" }, "--allow", "session")).toContain("open to you");
  }
  expect(await use("link_pull_request", {})).toContain("did not allow");
  expect([tips(), repo.exists("new.txt")]).toEqual([before, false]);
  expect(await use("settle_session", {})).toContain('"settled":true');
  expect(repo.json("session", "show").group).toBe("settled");
});

test("the engine has a fork do some work, and merges that back as a turn that can be undone", async () => {
  using project = family();
  const { repo, model, own, closed, fork, use } = project;
  model.script(
    "Add a file",
    call("write", { path: "new.txt", content: "new\n" }),
    call("read_notes", { session: closed }),
    say("Added."),
  );
  const text = `Add a file like @thread:${closed}`;
  expect(await use("message_session", { session: fork, text }, "--allow", "session,write")).toContain(
    '"text":"Added."',
  );
  const { items } = repo.json("show", "-s", fork);
  expect([items[0].text, items[2].status]).toEqual([`Message from the agent of session ${own}:\n\n${text}`, "failed"]);
  expect(repo.exists("new.txt")).toBe(false);

  await use("merge_session", { session: fork }, "--allow", "session");
  expect(repo.read("new.txt")).toBe("new\n");
  expect(await use("merge_session", { session: fork }, "--allow", "session")).toContain("nothing to merge");
  expect(model.lastHistory.join("\n")).toContain("The user has merged a fork");
  repo.json("undo", "4");
  expect(repo.exists("new.txt")).toBe(false);
});

test("a session that merges a fork and settles in one turn ends up merged and settled", async () => {
  using project = family();
  const { repo, model, fork, directory } = project;
  repo.json("-C", directory, "run", "--", "touch", "new.txt");
  model.script("Finish", [...call("merge_session", { session: fork }), ...call("settle_session", { reason: "Done" })]);
  await result(repo, "send", "Finish", "--allow", "session");
  expect([repo.exists("new.txt"), repo.json("session", "show").group]).toEqual([true, "settled"]);
  expect(repo.run("session", "show").stdout).toContain("Done");
});

test("compare --recap asks only about a fork that has turns of its own", async () => {
  using project = family();
  const { repo, model, own, fork, directory } = project;
  const empty = repo.json("fork", "--worktree").session;
  repo.json("-C", directory, "run", "--", "touch", "new.txt");
  model.asides.push(say("It added a file."));
  const { sessions } = await result(repo, "compare", fork, empty, "--recap", "-s", own);
  expect(sessions.map(({ recap }: { recap?: string }) => recap)).toEqual(["It added a file.", undefined]);
  expect(model.requests).toHaveLength(1);
});

test("a merge that conflicts changes nothing and tells the user, and a failed turn merges nothing", async () => {
  using project = family();
  const { repo, model, fork, directory } = project;
  repo.json("-C", directory, "run", "--", "sh", "-c", "echo theirs > greet.txt");
  model.script("Fail", call("merge_session", { session: fork }), { status: 400, message: "No." });
  expect((await result(repo, "send", "Fail", "--allow", "session")).outcome).toBe("failed");
  expect(repo.read("greet.txt")).toBe("hello\n");
  repo.write({ "greet.txt": "ours\n" });
  model.script("Merge", call("merge_session", { session: fork }));
  expect((await start(repo, "send", "Merge", "--allow", "session").done).stderr).toContain("both changed greet.txt");
  expect(repo.read("greet.txt")).toBe("ours\n");
});

test("a session at work is waited for, queued behind and interrupted, and its held queue stays the user's", async () => {
  using project = family();
  const { repo, model, fork, use } = project;
  const { command, reached } = gate(repo);
  model.script("Toil", call("shell", { command }));
  const toiling = result(repo, "send", "Toil", "-s", fork, "--allow", "command");
  await reached();
  const act = (name: string, input = {}) => use(name, { session: fork, ...input }, "--allow", "session");
  expect(await act("wait_for_session", { seconds: 0 })).toContain("still at work");
  expect(await act("message_session", { text: "Hurry" })).toContain('"queuedAt":1');
  expect(await act("interrupt_session")).toContain('"wasRunning":true');
  expect((await toiling).outcome).toBe("cancelled");
  expect(await act("wait_for_session")).toContain('"outcome":"cancelled"');
  expect(await act("message_session", { text: "Go on" })).toContain("queue is held");
});

test("a mentioned session takes a message only with consent, and the sender stays current", async () => {
  using project = family();
  const { repo, model, own, closed } = project;
  model.configure(repo, {}, { send: { agent: "builtin" } });
  const consult = call("message_session", { session: closed, text: "Which?" });
  model.script("Consult", consult);
  await result(repo, "send", `Consult @thread:${closed}`);
  expect(model.lastHistory.at(-1)).toContain("did not allow");
  model.script("Consult", consult);
  model.script("Which?", say("This one."));
  await result(repo, "send", `Consult @thread:${closed}`, "--allow", "session");
  expect([model.lastHistory.at(-1), repo.json("status").session]).toEqual([expect.stringContaining("This one."), own]);
});
