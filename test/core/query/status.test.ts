import { expect, test } from "bun:test";
import { BINARY, Sandbox, sandbox } from "../../support/sandbox";

test("status says how to start where nothing is recorded, and shows a fault that had no repository", () => {
  using folder = new Sandbox();
  folder.exec([BINARY, "hook", "clod"], { stdin: "{}" });

  expect(folder.json("status")).toMatchObject({
    directory: null,
    faults: [{ message: expect.stringMatching("clod") }],
  });
  expect(folder.run("status").stdout).toContain("mendcode init");
});

test("status follows a session through a running turn and an undo", () => {
  using repo = sandbox();
  expect(repo.json("status")).toMatchObject({ session: null });
  expect(repo.json("status").agents[0]).toMatchObject({ agent: "claude", state: "not_set_up" });
  const { session } = repo.json("turn", "begin", "-m", "Write \x1b[2Ja file");
  expect(repo.run("status").stdout).toMatch(/Running +turn 1, since .*a file/);
  expect(repo.run("status").stdout).not.toContain("\x1b");
  repo.json("turn", "end");
  expect(repo.json("status")).toMatchObject({ session, turns: 1, turn: 1, running: null, canRedo: false });
  repo.json("undo");
  expect(repo.json("status")).toMatchObject({ turns: 0, turn: null, canRedo: true });
});

test("status notices that one of the hooks was taken out", () => {
  using repo = sandbox();
  const [{ file }] = repo.json("init", "--agent", "claude").agents;
  repo.write({ [file]: repo.read(file).replace('"Stop"', '"Notification"') });

  expect(repo.run("status").stdout).toContain("some of its hooks are missing; run `mendcode init`");
});
