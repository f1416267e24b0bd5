import { expect, test } from "bun:test";
import { call, say, think, USAGE } from "../support/agents/model-server";
import { spoken } from "../support/scenarios/recording";
import { Opencode, shell, write } from "./opencode";

test("opencode is recorded, forgets on undo, remembers on redo without its database, and forks", async () => {
  await using opencode = new Opencode();
  const { repo } = opencode;
  const filePath = `${repo.root}/greet.txt`;
  const first = await opencode.run(
    {},
    "Shout the greeting",
    [...think("Capitals will do.", "signed-thought"), ...call("read", { filePath })],
    call("edit", { filePath, oldString: "hello", newString: "HELLO" }),
    say("It is loud now."),
  );
  expect(first).toMatchObject({ exitCode: 0 });
  expect(spoken(repo, "1")).toEqual([
    "user_message: Shout the greeting",
    "reasoning: Capitals will do.",
    "tool: read",
    "tool: edit",
    "agent_message: It is loud now.",
  ]);
  const original = repo.json("resume");
  expect(original).toMatchObject({ agent: "opencode", rebuilt: false });
  await opencode.run(original, "Take some notes", shell("echo noted > notes.txt"), say("Notes are taken."));
  const { session, turns } = repo.json("timeline");
  expect(turns).toMatchObject([
    { preview: "Shout the greeting", outcome: "completed", files: 1, usage: { input: 3 * USAGE.input } },
    { preview: "Take some notes", outcome: "completed", files: 1, usage: { output: 2 * USAGE.output } },
  ]);
  expect(repo.exists(".opencode/.gitignore")).toBe(true);
  expect(repo.git("status", "--porcelain")).toBe(" M greet.txt\n?? notes.txt");
  expect(repo.git("ls-tree", "--name-only", `mendcode/sessions/${session}:worktree`)).toBe("greet.txt\nnotes.txt");

  repo.json("undo");
  const undone = repo.json("resume");
  expect(undone.rebuilt).toBe(true);
  await opencode.run(undone, "Write a list", write("list.txt", "list\n"), say("Listed."));
  expect(opencode.seen()).toMatch(/Shout the greeting.*signed-thought.*HELLO.*It is loud now.*Write a list/);
  expect(opencode.seen()).not.toMatch(/notes/i);
  expect(repo.json("status")).toMatchObject({ session, turns: 2, faults: [] });

  expect((await opencode.run(undone, "mend undo")).output).toContain("Undid turn 3");
  expect(opencode.seen()).not.toContain("mend undo");
  repo.json("redo");
  repo.write({ [`${repo.home}/.local/share/opencode`]: null });
  const redone = repo.json("resume");
  expect(redone.rebuilt).toBe(true);
  await opencode.run(redone, "Fail now", { status: 400, message: "No more credit" });
  expect(opencode.seen().match(/Shout the greeting|Listed|Take some notes/g)).toEqual(["Shout the greeting", "Listed"]);
  expect(repo.json("timeline").turns.at(-1)).toMatchObject({ preview: "Fail now", outcome: "failed" });
  expect(repo.run("show").stdout).toContain("No more credit");

  const before = repo.state();
  const fork = repo.json("fork", "1", "--worktree");
  const forked = repo.json("resume", fork.session);
  await opencode.run(forked, "Try another way", shell("echo other > other.txt"), write("greet.txt", "hi\n"));
  expect(opencode.seen()).toContain(`${fork.directory}/greet.txt`);
  expect(opencode.seen()).not.toContain(filePath);
  expect(repo.read(`${fork.directory}/greet.txt`)).toBe("hi\n");
  expect(repo.json("-C", fork.directory, "timeline")).toMatchObject({
    session: fork.session,
    turns: [{ preview: "Shout the greeting" }, { preview: "Try another way", files: 2 }],
  });
  expect(repo.state()).toEqual(before);
  expect(repo.json("status").faults).toEqual([]);
});
