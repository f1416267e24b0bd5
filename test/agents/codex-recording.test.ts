import { expect, test } from "bun:test";
import { codex as adapter } from "../../core/agents/codex/adapter";
import { call, callWithText, say } from "../support/agents/responses-server";
import { BINARY } from "../support/sandbox";
import { gate, spoken, until } from "../support/scenarios/recording";
import { addFile, Codex, patchAdding, shell, TRUST_HOOKS } from "./codex";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("unapproved hooks record nothing, and status says so until the user approves them", async () => {
  await using codex = new Codex();
  const { repo } = codex;
  const health = () => repo.json("status").agents.find(({ agent }: { agent: string }) => agent === "codex");
  codex.flags = [];
  await codex.ask("Unseen", say("Not recorded."));
  expect(repo.git("for-each-ref", "refs/mendcode")).toBe("");
  expect(health()).toMatchObject({ state: "needs_approval", problem: expect.stringContaining("approve the hooks") });

  await codex.approveHooks();
  expect(health().state).toBe("recording");
  await codex.ask("Seen", addFile("one.txt"));
  expect(repo.json("timeline").turns).toMatchObject([{ preview: "Seen", files: 1 }]);

  // What was said before the hooks ran is stored with the first turn.
  repo.write({ [`${codex.home}/sessions`]: null });
  codex.resume();
  await codex.ask("Go on");
  expect(codex.model.seen).toMatch(/Unseen.*Not recorded\..*Seen.*Go on/);

  repo.write({ ".codex/hooks.json": repo.read(".codex/hooks.json").replace('"timeout": 60', '"timeout": 61') });
  expect(health().state).toBe("needs_approval");
});

test("a model that calls tools directly is recorded call by call, with its image, and resumed", async () => {
  await using codex = new Codex();
  const { repo, model } = codex;
  repo.write({ "../pixel.png": Buffer.from(PIXEL, "base64") });
  codex.flags = [`--image=${repo.base}/pixel.png`, TRUST_HOOKS, "--model", "gpt-5.5"];
  await codex.ask(
    "Look",
    callWithText("apply_patch", patchAdding("one.txt")),
    call("exec_command", { cmd: "touch two.txt" }),
  );
  const image = /data:image\/png;base64,[^"]+/.exec(model.seen)?.[0] ?? "no image was sent";
  expect(repo.json("show")).toMatchObject({
    model: "gpt-5.5",
    items: [
      { kind: "user_message", attachments: [{ mime: "image/png" }] },
      { tool: { name: "apply_patch" }, status: "completed" },
      { tool: { name: "Bash", input: { command: "touch two.txt" } }, status: "completed" },
      { kind: "agent_message" },
    ],
  });
  expect(repo.json("undo", "--part", "2").files.removed).toEqual(["two.txt"]);

  repo.write({ [`${codex.home}/sessions`]: null });
  codex.flags.shift();
  codex.resume();
  await codex.ask("Again");
  expect(model.seen).toContain(image);
  expect(model.seen).toContain("You are Codex");
});

test("an API error, an interrupt and a kill each end their turn, and a stray SessionEnd does not", async () => {
  await using codex = new Codex();
  const { repo } = codex;
  await codex.start("Fail", addFile("one.txt"), { status: 400, message: "No credit left" }).done;
  expect(repo.json("show")).toMatchObject({ outcome: "failed", error: { message: "No credit left" } });

  const slow = gate(repo);
  const { child, done } = codex.start("Dawdle", shell(`touch two.txt; ${slow.command}`));
  await slow.reached();
  const stray = {
    hook_event_name: "SessionEnd",
    session_id: codex.thread,
    cwd: repo.root,
    transcript_path: codex.logs()[0],
  };
  repo.ok([BINARY, "hook", "codex"], { stdin: JSON.stringify(stray) });
  expect(repo.refusal("undo").code).toBe("busy");
  child.kill("SIGINT");
  await done;
  slow.open();

  const killed = codex.start("Die", addFile("three.txt"), () => {
    process.kill(-killed.child.pid, "SIGKILL");
    return say("Too late.");
  });
  await killed.done;
  await codex.ask("Recover");
  expect(repo.json("timeline").turns).toMatchObject([
    { preview: "Fail", outcome: "failed", files: 1 },
    { preview: "Dawdle", outcome: "interrupted", files: 1 },
    { preview: "Die", outcome: "interrupted", files: 1 },
    { preview: "Recover", outcome: "completed", files: 0 },
  ]);
  expect(repo.json("status").faults).toEqual([]);
});

test("Codex's own revert and fork, whose logs continue another file, are followed", async () => {
  await using codex = new Codex();
  const { repo, model } = codex;
  await codex.ask("First job", say("Did one."));
  await codex.ask("Second job", say("Did two."));
  const threadId = codex.thread;
  const beforeTurnId = [...repo.read(codex.logs()[0] ?? "").matchAll(/"task_started".*?"turn_id":"(.+?)"/g)][1]?.[1];
  await codex.request(["thread/resume", { threadId }], ["thread/revert", { threadId, beforeTurnId }]);
  await codex.ask("Third job", say("Did three."));
  expect(spoken(repo, "3")).toEqual(["user_message: Third job", "agent_message: Did three."]);
  const { session } = repo.json("timeline");

  codex.switchTo((await codex.request(["thread/fork", { threadId }])).thread.id);
  await codex.ask("Forked job", say("Did the fork."));
  const forked = repo.json("timeline");
  expect(forked.session).not.toBe(session);
  expect(spoken(repo, "4")).toEqual(["user_message: Forked job", "agent_message: Did the fork."]);

  repo.write({ [`${codex.home}/sessions`]: null });
  codex.resume(forked.session);
  await codex.ask("More in the fork");
  expect(model.seen).toMatch(/Did one\..*Did three\..*Did the fork\./);
  expect(model.seen).not.toContain("Second job");
  codex.resume(session);
  await codex.ask("More in the first");
  expect(model.seen).toMatch(/Did one\..*Did three\./);
  expect(model.seen).not.toMatch(/Second job|Forked job/);
});

test("a sub-agent's late write and the user's shell command join the turn before them", async () => {
  await using codex = new Codex();
  const { repo, model } = codex;
  await codex.approveHooks();
  await codex.ask("Hello");
  const threadId = codex.thread;
  const parentHasEnded = () => repo.json("timeline").turns[1]?.outcome === "completed";
  model.script("Child's task", async () => {
    await until(parentHasEnded);
    return shell("touch child.txt");
  });
  model.script(
    "Delegate",
    call("spawn_agent", { task_name: "helper", message: "Child's task", fork_turns: "none" }, "collaboration"),
  );
  const logHas = (text: string) => () => until(() => codex.logs().some((log) => repo.read(log).includes(text)));
  await codex.request(
    ["thread/resume", { threadId }],
    ["turn/start", { threadId, input: [{ type: "text", text: "Delegate" }] }],
    logHas("subagent-completed"),
    ["thread/shellCommand", { threadId, command: "echo mine" }],
    logHas("<user_shell_command>"),
  );
  await codex.ask("Next");

  expect(repo.json("timeline").turns).toMatchObject([
    {},
    { preview: "Delegate", files: 1 },
    { preview: "Next", files: 0 },
  ]);
  expect(repo.json("show", "2").items).toContainEqual(expect.objectContaining({ text: "echo mine", source: "shell" }));
  expect(repo.json("tree").nodes).toContainEqual(expect.objectContaining({ agent: "helper", state: "completed" }));
  expect(repo.json("undo", "2").files.removed).toEqual(["child.txt"]);
});

test("context of the adapter's limit reaches the model whole, even in wide characters", async () => {
  await using codex = new Codex();
  const { repo, model } = codex;
  const contexts = ["語".repeat(adapter.contextLimit), "話".repeat(adapter.contextLimit + 100)];
  const [installed] = JSON.parse(repo.read(".codex/hooks.json")).hooks.UserPromptSubmit[0].hooks;
  const hooks = contexts.map((context, at) => {
    repo.write({ [`../reply${at}`]: adapter.formatReply({ context }) });
    return { ...installed, command: `cat ${repo.base}/reply${at}` };
  });
  repo.write({ ".codex/hooks.json": JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks }] } }) });
  await codex.ask("Hello");
  expect(contexts.map((context) => model.seen.includes(context))).toEqual([true, false]);
});
