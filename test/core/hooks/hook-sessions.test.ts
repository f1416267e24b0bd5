import { expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";
import { spoken } from "../../support/scenarios/recording";

test("the payload's folder picks the worktree, whatever CLAUDE_PROJECT_DIR says", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.git("worktree", "add", "--quiet", "../linked");
  repo.env.CLAUDE_PROJECT_DIR = repo.root;
  const agent = new HookSession(repo, `${repo.base}/linked`);
  agent.prompt("Edit there");
  agent.write({ "a.txt": "b\n" });
  agent.stop();

  expect(repo.json("status").session).toBeNull();
  expect(repo.json("-C", "../linked", "undo").files.restored).toEqual(["a.txt"]);
  expect(repo.read("../linked/a.txt")).toBe("a\n");
});

test.each([
  ["a nested repository", "project/vendor"],
  ["a folder outside", "home"],
  ["a folder that is gone", "project/gone"],
])("a session stays in its project when the shell wanders into %s", (_, folder) => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.git("init", "--quiet", "vendor");
  repo.env.CLAUDE_PROJECT_DIR = repo.root;
  const agent = new HookSession(repo);
  const cwd = `${repo.base}/${folder}`;
  agent.prompt("Wander");
  agent.shell("echo v > vendor/v.txt");
  agent.send("Stop", { cwd });
  agent.send("UserPromptSubmit", { cwd, prompt: "Still there", prompt_id: "second" });
  agent.send("Stop", { cwd });

  expect(repo.json("timeline").turns).toMatchObject([{ preview: "Wander", files: 1 }, { preview: "Still there" }]);
  expect(repo.git("-C", "vendor", "for-each-ref")).toBe("");
  expect(repo.json("status").faults).toEqual([]);
});

test.each(["SessionEnd", "UserPromptSubmit", "Stop"])(
  "a reply logged after Stop joins its turn once, at %s",
  (event) => {
    using repo = sandbox({ "a.txt": "a\n" });
    const agent = new HookSession(repo);
    agent.prompt("Talk");
    agent.send("Stop", { last_assistant_message: "Late words." });
    const { commit } = repo.json("show", "1");
    expect(spoken(repo, "1")).toEqual(["user_message: Talk", "agent_message: Late words."]);

    agent.row("assistant", [{ type: "text", text: "Late words." }]);
    agent.send(event, { prompt: "Next", prompt_id: "next" });
    agent.send("SessionEnd");
    expect(spoken(repo, "1")).toEqual(["user_message: Talk", "agent_message: Late words."]);
    expect(repo.json("show", "1")).toMatchObject({ commit, usage: { input: 100, output: 20 } });
  },
);

test("an image is stored once, as an attachment with its own bytes", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  const picture = Buffer.from("\x89PNG pixels \xff\x00", "latin1");
  const image = { type: "image", source: { type: "base64", media_type: "image/png", data: picture.toBase64() } };
  agent.prompt("Look");
  agent.row("assistant", [{ type: "tool_use", id: "look", name: "Read", input: {} }]);
  agent.row("user", [{ type: "tool_result", tool_use_id: "look", content: [image] }]);
  agent.stop();

  const { commit, items } = repo.json("show");
  expect(items[1].attachments).toMatchObject([{ mime: "image/png", bytes: picture.length }]);
  const id = repo.ok(["git", "hash-object", "--stdin"], { stdin: picture }).trim();
  expect(repo.git("rev-parse", `${commit}:attachments/${items[1].attachments[0].name}`)).toBe(id);
  expect(repo.git("show", `${commit}:native.jsonl`)).not.toContain(picture.toBase64());
});

test("a hook that is installed twice records each turn once", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("Talk");
  agent.send("UserPromptSubmit", { prompt: "Talk" });
  agent.stop();
  agent.send("Stop", { last_assistant_message: "Done." });

  expect(repo.json("status").turns).toBe(1);
  expect(spoken(repo)).toEqual(["user_message: Talk", "agent_message: Done."]);
});

test("eight agents whose hooks fire at once lose no turn", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const prompts = Array.from({ length: 8 }, (_, at) => `file-${at}`);
  const work = async (prompt: string) => {
    const agent = new HookSession(repo);
    const send = (event: string, fields: object) => {
      const stdin = Buffer.from(agent.payload(event, fields));
      return Bun.spawn([BINARY, "hook", "claude", "--before-calls"], { cwd: repo.root, env: repo.env, stdin }).exited;
    };
    const call = { tool_name: "Write", tool_use_id: prompt, tool_input: { file_path: prompt } };
    await send("UserPromptSubmit", { prompt });
    await send("PreToolUse", call);
    repo.write({ [prompt]: "text\n" });
    await send("PostToolUse", call);
    await send("Stop", {});
  };
  await Promise.all(prompts.map(work));

  const undone = repo.json("sessions").sessions.map(({ id }: { id: string }) => repo.json("undo", "-s", id));
  expect(undone.map(({ prompt }: { prompt: string }) => prompt).sort()).toEqual(prompts);
  for (const { prompt, files } of undone) expect(files.removed).toEqual([prompt]);
  expect(repo.json("status").faults).toEqual([]);
  expect(repo.fsck()).toBe("");
});

test("an agent under `run` is covered by that turn and starts no session of its own", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const stdin = new HookSession(repo).payload("UserPromptSubmit", { prompt: "Inner" });
  repo.ok([BINARY, "run", "-m", "Outer", "--", BINARY, "hook", "claude"], { stdin });

  expect(repo.json("sessions").sessions).toMatchObject([{ title: "Outer", turns: 1 }]);
});

test.each([
  ["Queued words", "Queued words"],
  [
    "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>it</command-args>",
    "/fix it",
  ],
])("a turn whose prompt fired no hook takes it from the log (%#)", (content, prompt) => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("First");
  agent.stop();
  const row = { type: "user", uuid: "queued", promptId: "queued", message: { content } };
  appendFileSync(agent.log, `${JSON.stringify(row)}\n`);
  agent.send("Stop", { prompt_id: "queued" });

  expect(repo.json("timeline").turns).toMatchObject([{ preview: "First" }, { preview: prompt, outcome: "completed" }]);
});
