import { expect, test } from "bun:test";
import { call } from "../../support/agents/engine";
import { sandbox } from "../../support/sandbox";
import { engineProject } from "../../support/scenarios/queueing";
import { gate, spoken, until } from "../../support/scenarios/recording";
import { result, start } from "../../support/scenarios/sending";
import { lacksProc, processesIn } from "../../support/system/processes";

test.skipIf(lacksProc()).each([
  ["cancel", "cancelled"],
  ["SIGINT", "cancelled"],
  ["SIGKILL", "interrupted"],
] as const)("after %s no process is left, and the queue is held until the next send", async (how, outcome) => {
  using project = engineProject();
  const { repo, model } = project;
  const { child, done } = await project.busy();
  repo.json("send", "Queued", "--mode", "queue");
  if (how === "cancel") expect(await result(repo, "cancel")).toMatchObject({ cancelled: true, turn: 1, held: 1 });
  else child.kill(how);
  await done;
  await until(
    () => processesIn(repo).length === 0,
    () => processesIn(repo).join("\n"),
  );
  expect(repo.json("show")).toMatchObject({ outcome, prompt: "Work" });
  expect(await result(repo, "wait")).toMatchObject({ exitCode: 1, outcome, held: 1 });
  expect(model.requests).toHaveLength(1);
  expect(await result(repo, "send", "Again")).toMatchObject({ exitCode: 0, turn: 2, held: 0 });
  expect(spoken(repo)).toEqual(["user_message: Queued", "user_message: Again", "agent_message: Done."]);
});

test("undo refuses a running turn, and --cancel stops it first", async () => {
  using project = engineProject();
  const { repo } = project;
  const { done } = await project.busy();
  expect(repo.refusal("undo")).toMatchObject({ code: "busy", hint: expect.stringContaining("mendcode cancel") });
  expect(repo.refusal("wait", "--timeout", "1").code).toBe("busy");
  expect(await result(repo, "undo", "--cancel")).toMatchObject({ prompt: "Work", files: { removed: ["work.txt"] } });
  expect(await done).toMatchObject({ exitCode: 1, error: { code: "cancelled" } });
  expect(repo.json("cancel")).toMatchObject({ cancelled: false, turn: null });
});

test("cancel also stops the turns of run and turn begin", async () => {
  using repo = sandbox({ "greet.txt": "hello\n" });
  const { command, reached } = gate(repo);
  const { done } = start(repo, "run", "--", "sh", "-c", command);
  await reached();
  expect(await result(repo, "cancel")).toMatchObject({ turn: 1, outcome: "interrupted" });
  await done;
  repo.json("turn", "begin", "-m", "By hand");
  expect(repo.json("cancel")).toMatchObject({ turn: 2, outcome: "cancelled" });
});

test("a turn that makes its folder a repository can still be queued for and cancelled", async () => {
  using project = engineProject();
  const { repo, model } = project;
  repo.write({ ".git": null });
  const { command, reached } = gate(repo);
  model.script("Set up", call("shell", { command: "git init -q; echo 1 > one.txt" }), call("shell", { command }));
  const sent = result(repo, "send", "Set up", "--allow", "command");
  await reached();
  repo.json("send", "Queued", "--mode", "queue");
  expect(await result(repo, "undo", "--cancel")).toMatchObject({ files: { removed: ["one.txt"] } });
  expect(await sent).toMatchObject({ turn: 1, outcome: "cancelled", held: 1 });
});
