import { expect, test } from "bun:test";
import { ChatServer, call, say } from "../support/agents/engine";
import { sandbox } from "../support/sandbox";
import { programPath } from "./programs";

test("Copilot CLI runs Claude Code's hooks, and is recorded under its own name", async () => {
  using repo = sandbox({ "greet.txt": "hello\n" });
  using model = new ChatServer("openai-compatible");
  repo.json("init", "--agent", "claude");
  const env = {
    ...repo.env,
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    COPILOT_ALLOW_ALL: "true",
    COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`,
    COPILOT_PROVIDER_API_KEY: "dummy-key",
    COPILOT_MODEL: "scripted",
  };
  const conversation = crypto.randomUUID();
  const ask = async (flag: string, prompt: string) => {
    const argv = [programPath("copilot"), flag, conversation, "-p", prompt];
    const child = Bun.spawn(argv, { cwd: repo.root, env, stdio: ["ignore", "pipe", "pipe"] });
    return (await Promise.all([child.stdout.text(), child.stderr.text(), child.exited])).join("");
  };
  const create = call("create", { path: `${repo.root}/new.txt`, file_text: "new\n" });
  model.script(
    "Add two",
    create,
    call("bash", { command: "echo more >> greet.txt", description: "Add" }),
    say("Added."),
  );
  await ask("--session-id", "Add two");
  expect(repo.json("timeline").turns).toMatchObject([{ agent: "copilot", preview: "Add two", outcome: "completed" }]);
  expect([repo.read("greet.txt"), repo.read("new.txt")]).toEqual(["hello\nmore\n", "new\n"]);

  const requests = model.requests.length;
  expect(await ask("--resume", "mend undo")).toContain("Undid turn 1");
  expect([model.requests.length, repo.read("greet.txt"), repo.exists("new.txt")]).toEqual([requests, "hello\n", false]);
  await ask("--resume", "Go on");
  expect(model.lastHistory.join()).toContain("<mendcode-undo>");
  expect([repo.json("status").faults, repo.json("sessions").sessions.length]).toEqual([[], 1]);
});
