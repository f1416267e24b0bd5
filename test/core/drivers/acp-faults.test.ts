import { expect, test } from "bun:test";
import { acpSite, userConfig } from "../../support/agents/acp";
import { gate, spoken, until } from "../../support/scenarios/recording";
import { start } from "../../support/scenarios/sending";
import { lacksProc, processesIn } from "../../support/system/processes";

test.each([
  ["crashes", [], "crash", "agent_failed", "ant exited with status 3: Out of cheese"],
  ["reports an error", [], "fail Overloaded", "api_error", "Overloaded"],
  ["runs out of tokens", [], "stop max_tokens", "max_tokens", "limit of tokens"],
  ["wants a login", ["login"], "say Hi", "auth_required", "Run `scripted login`"],
  ["speaks another version", ["future"], "say Hi", "unsupported", "version 99"],
])("an agent that %s fails its turn, and says why", async (_, quirks, script, code, message) => {
  using site = acpSite({ ant: quirks });
  const error = { code, message: expect.stringContaining(message) };
  expect(await site.send(script)).toMatchObject({ exitCode: 1, outcome: "failed", error });
});

test("a program that is no agent fails its turn", async () => {
  using site = acpSite();
  userConfig(site.repo, { acp: { ant: ["sh", "-c", "echo Usage; echo No such flag >&2; exit 2"] } });
  expect((await site.send("Hi")).error.message).toBe("ant exited with status 2: No such flag");
});

test("what an agent did before it crashed is recorded, and can be undone", async () => {
  using site = acpSite();
  await site.send("say Starting\nrun touch b.txt\ncrash");
  expect(spoken(site.repo).slice(1)).toEqual(["agent_message: Starting", "tool: execute"]);
  expect(site.repo.json("undo").files.removed).toEqual(["b.txt"]);
});

test("junk between an agent's messages is passed over in silence", () => {
  using site = acpSite();
  const { exitCode, stdout, stderr } = site.repo.run("send", "junk\nsay Fine\njunk", "--agent", "ant", "--json");
  expect([exitCode, JSON.parse(stdout).text, stderr]).toEqual([0, "Fine", ""]);
});

test.skipIf(lacksProc()).each([
  ["that heeds it", [], "session/load"],
  ["that ignores it and SIGTERM too", ["deaf"], "session/new"],
])("a cancel leaves no process of an agent %s", async (_, quirks, next) => {
  using site = acpSite({ ant: quirks });
  const { repo } = site;
  const { command, reached } = gate(repo);
  const { child, done } = start(repo, "send", `run ${command}`, "--agent", "ant", "--json");
  await reached();
  child.kill("SIGINT");
  expect(JSON.parse((await done).stdout).outcome).toBe("cancelled");
  expect(processesIn(repo)).toEqual([]);
  expect([(await site.send("say On")).outcome, site.opened()]).toEqual(["completed", next]);
});

test.skipIf(lacksProc())("an agent that never answers can be cancelled", async () => {
  using site = acpSite({ ant: ["mute"] });
  const sent = site.send("say Hi");
  await until(() => site.log().length > 0);
  site.repo.json("cancel");
  expect((await sent).outcome).toBe("cancelled");
  expect(processesIn(site.repo)).toEqual([]);
});
