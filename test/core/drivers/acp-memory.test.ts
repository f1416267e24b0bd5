import { expect, test } from "bun:test";
import { acpSite } from "../../support/agents/acp";
import type { Sandbox } from "../../support/sandbox";

async function afterTwoTurns(quirks: string[], change: (repo: Sandbox) => unknown) {
  using site = acpSite({ ant: quirks });
  await site.send("say apple");
  await site.send("say berry");
  change(site.repo);
  expect((await site.send("say cherry")).text).toBe("cherry");
  return { opened: site.opened(), told: [...new Set(site.told().match(/apple|berry|damson/g))] };
}

test.each<[string, (repo: Sandbox) => unknown, string[]]>([
  ["an undo", (repo) => repo.json("undo"), ["apple"]],
  ["a fork", (repo) => repo.json("fork", "1"), ["apple"]],
  ["a turn of another tool", (repo) => repo.turn("damson", "true"), ["apple", "berry", "damson"]],
  ["the loss of its session", (repo) => repo.sh("rm ~/ant/*.session"), ["apple", "berry"]],
])("after %s the agent starts anew, with a digest of the live turns", async (_, change, told) => {
  expect(await afterTwoTurns([], change)).toEqual({ opened: "session/new", told });
});

test("after a revision it is told only the new wording", async () => {
  const change = (repo: Sandbox) => ["1", "2"].map((message) => repo.json("edit", "2", message, "--text", "damson"));
  expect(await afterTwoTurns([], change)).toEqual({ opened: "session/new", told: ["apple", "damson"] });
});

test("an agent that cannot load a session gets a digest each time", async () => {
  expect(await afterTwoTurns(["plain"], () => 0)).toEqual({ opened: "session/new", told: ["apple", "berry"] });
});

test("after an undo and a redo its own session is exact again", async () => {
  const change = (repo: Sandbox) => [repo.json("undo"), repo.json("redo")];
  expect(await afterTwoTurns([], change)).toEqual({ opened: "session/load", told: [] });
});

test("a waiting digest goes into the agent's own session", async () => {
  const merged = await afterTwoTurns([], (repo) => {
    const { session, parent } = repo.json("fork", "--title", "Aside");
    repo.turn("damson", "true");
    repo.json("merge", session, "--context-only");
    repo.json("switch", parent);
  });
  expect(merged).toEqual({ opened: "session/load", told: ["damson"] });
});

test("a failed turn that is undone does not live on in the agent's session", async () => {
  const change = (repo: Sandbox) => [repo.run("send", "fail damson"), repo.json("undo")];
  expect(await afterTwoTurns([], change)).toEqual({ opened: "session/new", told: ["apple", "berry"] });
});
