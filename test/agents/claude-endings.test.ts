import { expect, test } from "bun:test";
import { gate, spoken } from "../support/scenarios/recording";
import { Claude, shell } from "./claude";

test("a turn that ends in an API error is recorded as failed, and can be undone", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  const before = repo.state();
  const refusal = { status: 400, message: "The scripted model refuses" };
  expect(await claude.start("Fail halfway", shell("echo half > half.txt"), refusal).exited).toBe(1);
  await claude.ask("Only talk");

  expect(repo.json("show", "1")).toMatchObject({
    outcome: "failed",
    error: { message: expect.stringContaining(refusal.message) },
  });
  expect(spoken(repo, "2")).toEqual(["user_message: Only talk", "agent_message: Done."]);
  repo.json("undo", "1");
  expect(repo.state()).toEqual(before);
});

test.each(["SIGINT", "SIGTERM", "SIGKILL"] as const)(
  "a turn is busy during a call, and after %s it is closed and can be undone",
  async (signal) => {
    await using claude = new Claude();
    const { repo } = claude;
    const before = repo.state();
    const slow = gate(repo);
    const child = claude.start("Take long", claude.write("first.txt", "1\n"), shell(slow.command));
    await slow.reached();
    expect(repo.refusal("undo").code).toBe("busy");
    expect(repo.json("status").running).toMatchObject({ turn: 1, preview: "Take long" });

    child.kill(signal);
    await child.exited;
    expect(repo.json("timeline").turns).toMatchObject([{ outcome: "interrupted", files: 1 }]);
    repo.json("undo");
    expect(repo.state()).toEqual(before);

    await claude.ask("Go on", claude.write("second.txt", "2\n"));
    expect(spoken(repo, "2")).toEqual(["user_message: Go on", "tool: Write", "agent_message: Done."]);
    expect(repo.json("status")).toMatchObject({ turns: 1, running: null, faults: [] });
  },
);

test("what a killed call had written may be the user's, so undo needs --force", async () => {
  await using claude = new Claude();
  const { repo } = claude;
  const slow = gate(repo);
  const child = claude.start("Take long", shell(`echo half > half.txt; ${slow.command}`));
  await slow.reached();
  child.kill("SIGKILL");
  await child.exited;

  expect(repo.json("show").paths).toEqual([{ path: "half.txt", owner: "unknown" }]);
  expect(repo.refusal("undo")).toMatchObject({ code: "conflict", message: expect.stringContaining("half.txt") });
  repo.json("undo", "--force");
  expect(repo.exists("half.txt")).toBe(false);
});
