import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { listedIds, oldSession, ScriptedGh } from "../../support/scenarios/organise";
import { engineProject } from "../../support/scenarios/queueing";
import { result } from "../../support/scenarios/sending";

test("archiving loses nothing and keeps the first time, and a restore or a turn ends it", () => {
  using repo = sandbox();
  const { session } = repo.turn("Work", { "a.txt": "one\n" });
  const timeline = repo.json("timeline");
  const { archivedAt } = repo.json("session", "archive");
  expect(repo.json("session", "settle", "again")).toEqual({ session, archivedAt });
  expect(repo.json("sessions", "--archived").sessions).toMatchObject([{ id: session, archivedAt }]);
  expect([listedIds(repo), repo.json("timeline")]).toEqual([[], timeline]);
  expect([repo.json("session", "restore").restored, repo.json("session", "restore").restored]).toEqual([true, false]);
  expect(listedIds(repo)).toEqual([session]);
  repo.json("session", "archive");
  repo.turn("More", "true");
  expect(listedIds(repo)).toEqual([session]);
});

test("settle refuses a running turn, but not one that was interrupted", () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  agent.prompt("Work");
  expect(repo.refusal("session", "settle").code).toBe("busy");
  agent.interrupt();
  expect(repo.json("session", "settle", "Gave up").reason).toBe("Gave up");
});

test("idle days count from the last work, and spare what is pinned, at work, recent or without a rule", async () => {
  using repo = sandbox();
  const withRule = async (days: number) => {
    const id = await oldSession(repo, "Work", days);
    repo.json("session", "settle", "--idle-days", "7");
    return id;
  };
  const idle = await withRule(7.1);
  repo.json("session", "rename", "Renamed today");
  await withRule(6.9);
  await withRule(30);
  repo.json("session", "pin");
  await withRule(30);
  repo.json("session", "settle", "--no-rules");
  await oldSession(repo, "No rule", 30);
  await withRule(30);
  repo.json("turn", "begin", "-m", "At work");
  expect(repo.run("sessions").stderr).toBe(`Settled session "Renamed today" (${idle}): idle for 7 days.\n`);
  expect(listedIds(repo, "--archived")).toEqual([idle]);

  repo.json("session", "restore", idle);
  expect(listedIds(repo, "--archived")).toEqual([]);
  repo.json("session", "settle", "--idle-days", "7", "-s", idle);
  expect(listedIds(repo, "--archived")).toEqual([idle]);
});

test.each(["MERGED", "CLOSED"] as const)(
  "a pull request seen as %s settles its session once, when it is idle",
  (state) => {
    using repo = sandbox();
    const gh = new ScriptedGh(repo);
    const { session } = repo.json("turn", "begin", "-m", "Work");
    repo.json("session", "pr", "link");
    repo.json("session", "settle", "--when-pr-closes");
    repo.json("session", "settle", "--idle-days", "90");
    repo.json("turn", "end");
    gh.answer(state);
    expect(listedIds(repo)).toEqual([session]);
    repo.json("turn", "begin", "-m", "More");
    repo.json("session", "pr", "refresh");
    expect(listedIds(repo)).toEqual([session]);
    repo.json("turn", "end");
    expect(repo.json("sessions", "--archived").sessions).toMatchObject([
      { archiveReason: `pull request #42 was ${state.toLowerCase()}` },
    ]);
    repo.turn("A follow-up", "true");
    expect(listedIds(repo)).toEqual([session]);
  },
);

test("a session with held prompts is neither settled nor deleted", async () => {
  using project = engineProject();
  const { repo } = project;
  const { done } = await project.busy();
  const { session } = repo.json("send", "Queued", "--mode", "queue");
  await result(repo, "cancel");
  await done;
  new ScriptedGh(repo).answer("MERGED");
  repo.json("session", "pr", "link");
  repo.json("session", "settle", "--when-pr-closes");
  for (const args of [["settle"], ["delete", "--yes"]]) expect(repo.refusal("session", ...args).code).toBe("busy");
  expect(listedIds(repo)).toEqual([session]);
  repo.json("queue", "drop", "--all");
  expect(listedIds(repo, "--archived")).toEqual([session]);
});
