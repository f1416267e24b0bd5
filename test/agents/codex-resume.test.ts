import { expect, test } from "bun:test";
import { say, think, USAGE } from "../support/agents/responses-server";
import { spoken } from "../support/scenarios/recording";
import { addFile, Codex, shell } from "./codex";

const previews = ({ turns }: { turns: { preview: string; reverted: boolean }[] }) =>
  turns.filter(({ reverted }) => !reverted).map(({ preview }) => preview);

test("Codex is recorded, forgets an undone turn, and is resumed after a redo with its logs gone", async () => {
  await using codex = new Codex();
  const { repo, model } = codex;
  await codex.ask(
    "First job",
    [...think("A plan."), ...addFile("one.txt")],
    shell("echo 1 | tee a.txt"),
    say("Did one."),
  );
  const afterFirst = repo.state();
  await codex.ask("Second job", shell("mv greet.txt moved.txt; exit 3"), say("Did two."));

  const { session, turns } = repo.json("timeline");
  expect(turns).toMatchObject([
    { preview: "First job", outcome: "completed", files: 2 },
    { preview: "Second job", outcome: "completed" },
  ]);
  expect(spoken(repo, "1")).toEqual([
    "user_message: First job",
    "reasoning: A plan.",
    "tool: apply_patch",
    "tool: Bash",
    "agent_message: Did one.",
  ]);
  const first = repo.json("show", "1");
  expect(first.items[3]).toMatchObject({ text: "1\n", tool: { input: { command: "echo 1 | tee a.txt" } } });
  expect(first.usage).toMatchObject({ input: 3 * USAGE.input, cacheRead: 3 * USAGE.cacheRead });
  expect(repo.json("show", "2").items[1]).toMatchObject({ kind: "tool", status: "failed" });
  expect(codex.resume()).toMatchObject({ rebuilt: false, nativeId: codex.thread });

  const [log = ""] = codex.logs();
  const original = repo.read(log);
  repo.json("undo");
  expect(repo.state()).toEqual(afterFirst);
  expect(codex.resume().rebuilt).toBe(true);
  await codex.ask("Third job", addFile("three.txt"), say("Did three."));
  expect(model.seen).toMatch(/First job.*c2VhbGVk.*tee a\.txt.*Did one\..*Third job/);
  expect(model.seen).not.toMatch(/Second job|Did two|moved\.txt/);
  // The record holds none of Codex's instructions or tools, so it has to add them again, once.
  for (const part of ["<environment_context>", "<permissions instructions>", '"additional_tools"', "You are Codex"])
    expect([part, model.seen.split(part).length]).toEqual([part, JSON.stringify(model.requests[0]).split(part).length]);
  expect(repo.read(log)).toBe(original);
  expect(repo.json("timeline").session).toBe(session);

  repo.json("undo");
  codex.resume();
  repo.json("redo");
  repo.write({ [`${codex.home}/sessions`]: null });
  codex.resume();
  await codex.ask("Fourth job");
  expect(model.seen).toMatch(/First job.*Did one\..*Third job.*Did three\..*Fourth job/);
  expect(model.seen).not.toMatch(/Second job|<mendcode-/);
  expect(previews(repo.json("timeline"))).toEqual(["First job", "Third job", "Fourth job"]);
  expect(repo.json("status")).toMatchObject({ session, faults: [] });
  expect(repo.git("status", "--porcelain")).not.toContain(".codex");
});

test("a resumed fork edits its own worktree, and a read-only one edits nothing", async () => {
  await using codex = new Codex();
  const { repo, model } = codex;
  await codex.approveHooks();
  await codex.ask("First job", addFile("one.txt"));
  await codex.ask("Second job", addFile("two.txt"));
  const { session } = repo.json("timeline");
  const original = repo.state();

  const fork = repo.json("fork", "1", "--worktree");
  expect(codex.resume(fork.session).directory).toBe(fork.directory);
  await codex.ask("Another way", addFile("patched.txt"), shell("touch shelled.txt"));
  expect(model.seen).toContain("First job");
  expect(model.seen).not.toContain("Second job");
  expect(Object.keys(repo.state(fork.directory))).toEqual(expect.arrayContaining(["patched.txt", "shelled.txt"]));
  expect(repo.json("-C", fork.directory, "timeline")).toMatchObject({
    session: fork.session,
    turns: [{ preview: "First job" }, { preview: "Another way", files: 2 }],
  });
  expect(repo.state()).toEqual(original);

  const side = repo.json("fork", "-s", session, "--read-only");
  codex.resume(side.session);
  await codex.ask("A question", addFile("denied.txt"));
  expect(model.seen).toContain("read-only fork");
  expect(model.seen).toContain("`sandbox_mode` is `read-only`");
  expect(repo.state()).toEqual(original);
});

test("`mend undo` makes no model call, and the prompt after it is told", async () => {
  await using codex = new Codex();
  const { repo, model } = codex;
  await codex.ask("First job", addFile("one.txt"));
  const calls = model.requests.length;
  await codex.ask("mend undo");
  expect(model.requests).toHaveLength(calls);
  expect(repo.exists("one.txt")).toBe(false);

  await codex.ask("Carry on");
  expect(model.seen).toMatch(/Carry on.*<mendcode-undo>.*First job.*one\.txt/);
  expect(previews(repo.json("timeline"))).toEqual(["Carry on"]);

  codex.resume();
  await codex.ask("Afresh");
  expect(model.seen).toContain("Carry on");
  expect(model.seen).not.toMatch(/First job|mendcode-undo/);
});

test("a compaction is kept by a resume, unless its turn is undone", async () => {
  await using codex = new Codex();
  const { repo, model } = codex;
  await codex.ask("First job", say("Did one."));
  await codex.ask("Second job", say("Did two."), say("<summary>Two jobs are done.</summary>"));
  const threadId = codex.thread;
  await codex.request(["thread/resume", { threadId }], ["thread/compact/start", { threadId }], "turn/completed");
  await codex.ask("Third job");
  expect(spoken(repo, "2")).toEqual([
    "user_message: Second job",
    "agent_message: Did two.",
    "notice: Conversation compacted",
  ]);

  repo.json("undo");
  codex.resume();
  await codex.ask("Fourth job");
  expect(model.seen).toContain("Two jobs are done.");
  expect(model.seen).not.toMatch(/Did one|Third job/);

  repo.json("undo", "2");
  codex.resume();
  await codex.ask("Fifth job");
  expect(model.seen).toContain("Did one.");
  expect(model.seen).not.toMatch(/Two jobs|Second job|Fourth job/);
});
