import { expect, test } from "bun:test";
import { ChatServer, runAsync, say } from "../../support/agents/engine";
import { sandbox } from "../../support/sandbox";

test("only --summary and --auto ask a model, and the summary is the session's recap", async () => {
  using repo = sandbox();
  using model = new ChatServer();
  model.configure(repo);
  model.asides.push(say("It renamed the parser."), say("Parser clean-up"));
  const { session } = repo.turn("Rename the parser", { "a.txt": "b" });
  expect((await runAsync(repo, "session", "show")).stdout).not.toContain("Summary");
  expect(model.requests).toHaveLength(0);

  expect((await runAsync(repo, "session", "show", "--summary")).stdout).toEndWith(
    "Summary\n  It renamed the parser.\n",
  );
  expect((await runAsync(repo, "recap")).stdout).toBe("It renamed the parser.\n");
  expect((await runAsync(repo, "session", "rename", session, "--auto")).stdout).toBe(
    `Renamed session ${session}: Parser clean-up\n`,
  );
  expect(repo.json("sessions", "--named").sessions).toMatchObject([{ title: "Parser clean-up" }]);
  expect(model.requests).toMatchObject([{ model: "small" }, { model: "small" }]);

  repo.json("session", "delete", "--yes");
  expect(repo.exec(["grep", "-rl", "It renamed", ".git/mendcode"]).stdout).toBe("");
});

test("with no model configured, both say how to name one", () => {
  using repo = sandbox();
  repo.turn("Work", "true");
  for (const args of [
    ["show", "--summary"],
    ["rename", "--auto"],
  ])
    expect(repo.refusal("session", ...args).hint).toContain("engine.model");
});
