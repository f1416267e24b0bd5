import { expect, test } from "bun:test";
import { engineProject } from "../../support/scenarios/queueing";
import { result } from "../../support/scenarios/sending";

test("a session keeps the model that it is given, and after --reset follows the config again", async () => {
  using project = engineProject();
  const { repo, model } = project;
  const used = async (...flags: string[]) => (await result(repo, "send", "Go", ...flags)).model;
  repo.json("session", "new");
  expect(repo.json("session", "model", "test/large")).toMatchObject({
    agent: "builtin",
    model: "test/large",
    default: "test/main",
  });
  expect([await used(), await used("--model", "test/named")]).toEqual(["test/large", "test/named"]);
  repo.json("fork");
  expect(repo.json("session", "model").model).toBe("test/named");
  expect(repo.run("session", "model", "--reset").stdout).toContain("follows the default model of builtin, test/main");
  model.configure(repo, { model: "test/newer" });
  expect(await used()).toBe("test/newer");
  expect(repo.run("session", "model", "opus", "--agent", "claude").stderr).toContain("sent with `--agent claude`");
  expect(await used()).toBe("test/newer");
});

test("a model that is set during a turn is for the next prompt, and not for one that is queued", async () => {
  using project = engineProject();
  const { repo, model } = project;
  const { open, done } = await project.busy();
  repo.json("send", "Queued", "--mode", "queue");
  repo.json("session", "model", "test/large");
  expect(repo.json("send", "Later", "--mode", "steer").queued.joinsTurn).toBe(false);
  open();
  await done;
  const modelFor = (prompt: string) => model.requests.find(({ history }) => history.at(-1)?.text === prompt)?.model;
  expect([modelFor("Queued"), modelFor("Later")]).toEqual(["main", "large"]);
  expect(repo.json("session", "model").model).toBe("test/large");
});

test("a model or an agent that cannot be meant is refused, and changes nothing", () => {
  using project = engineProject();
  const { repo, model } = project;
  const server = { type: "anthropic", baseUrl: model.url };
  model.configure(repo, { providers: { test: server, other: server } });
  repo.json("session", "new");
  expect(repo.refusal("session", "model", "large").message).toContain("does not name its provider");
  expect(repo.refusal("session", "model", "large", "--agent", "nobody").message).toContain("no agent");
  expect(repo.run("session", "model", "test/large", "--reset").exitCode).toBe(2);
  expect(repo.json("session", "model").model).toBeNull();
});
