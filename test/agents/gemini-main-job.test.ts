import { expect, test } from "bun:test";
import { call, say, think, USAGE } from "../support/agents/gemini-model";
import { spoken } from "../support/scenarios/recording";
import { Gemini, MODEL, shell, write } from "./gemini";

test("turns are recorded, and a resume has just the live ones: after undo, and after redo with no log", async () => {
  await using gemini = new Gemini();
  const { repo, model } = gemini;
  const edit = call("replace", { file_path: "greet.txt", instruction: "Greet", old_string: "hello", new_string: "hi" });
  await gemini.ask("First job", [...think("**Plan** Edit it."), ...say("Editing."), ...edit], say("First reply"));
  await gemini.resume("Second job", shell("echo a > a.txt; echo printed"), write("b.txt", "b\n"), say("Second reply"));

  expect(spoken(repo, "1")).toEqual([
    "user_message: First job",
    "reasoning: Plan\nEdit it.",
    "agent_message: Editing.",
    "tool: replace",
    "agent_message: First reply",
  ]);
  const second = repo.json("show", "2");
  expect(second).toMatchObject({ model: MODEL, outcome: "completed", paths: [] });
  expect(second.usage).toEqual({ input: 3 * USAGE.input, output: 3 * USAGE.output, cacheRead: 21, cacheWrite: 0 });
  expect(second.items[1].text).toContain("printed");
  expect(repo.git("status", "--porcelain")).toBe(" M greet.txt\n?? a.txt\n?? b.txt");

  const { session } = repo.json("timeline");
  const originals = gemini.logs().map((log) => [log, repo.read(log)] as const);
  expect(repo.json("undo").files.removed).toEqual(["a.txt", "b.txt"]);
  await gemini.resume("Third job", write("c.txt", "c\n"), say("Third reply"));
  for (const text of ["First job", "old_string", "Successfully modified", "First reply"])
    expect(model.seen).toContain(text);
  expect(model.seen).not.toContain("Second");
  expect(repo.json("timeline").session).toEqual(session);
  expect(repo.json("show").prompt).toBe("Third job");
  for (const [log, text] of originals) if (text.includes("First job")) expect(repo.read(log)).toBe(text);

  repo.json("undo");
  repo.json("redo");
  repo.write({ [`${repo.home}/.gemini/tmp`]: null });
  await gemini.resume("Fourth job");
  expect(model.seen).toMatch(/First job.*First reply.*Third job.*Third reply.*Fourth job/);
  expect(model.seen).not.toMatch(/Second|hook_context/);
  expect(repo.json("sessions").sessions).toHaveLength(1);
});

test("a fork works in its own worktree, and a read-only one cannot write", async () => {
  await using gemini = new Gemini();
  const { repo, model } = gemini;
  await gemini.ask("First job", write("a.txt", "a\n"), say("First reply"));
  const before = repo.state();

  const parent = repo.json("resume").session;
  const fork = repo.json("resume", repo.json("fork", "--worktree").session);
  await gemini.run(fork, "Fork job", [write("a.txt", "fork\n"), shell("echo b > b.txt")]);
  expect(model.seen).toContain("First reply");
  expect([repo.read(`${fork.directory}/a.txt`), repo.read(`${fork.directory}/b.txt`)]).toEqual(["fork\n", "b\n"]);
  expect(repo.state()).toEqual(before);
  expect(repo.json("show", "-s", fork.session).prompt).toBe("Fork job");

  const side = repo.json("resume", repo.json("fork", "-s", parent, "--read-only").session);
  await gemini.run(side, "Plan question", [shell("echo x > side.txt")]);
  expect(model.seen).toContain("Plan question");
  expect(model.seen).not.toContain("read-only fork");
  // The hook still denies it when the user leaves that mode.
  await gemini.run({ ...side, argv: side.argv.slice(0, -2) }, "Side question", [write("side.txt", "x\n")]);
  expect(model.seen).toContain("read-only fork");
  expect(repo.exists(`${side.directory}/side.txt`)).toBe(false);
});
