import { expect, test } from "bun:test";
import { acpSite, userConfig } from "../../support/agents/acp";
import { spoken } from "../../support/scenarios/recording";
import { PNG, result } from "../../support/scenarios/sending";

test("a turn on an ACP agent is streamed and recorded, and the session keeps the agent", async () => {
  using site = acpSite();
  const { repo } = site;
  const script = "say Look\nsay ing.\nrun echo b > b.txt\nsay Done.";
  expect(await site.send(script)).toMatchObject({ exitCode: 0, turn: 1, text: "Done.", agent: "ant", model: "small" });
  expect(spoken(repo)).toEqual([
    `user_message: ${script}`,
    "agent_message: Looking.",
    "tool: execute",
    "agent_message: Done.",
  ]);
  expect(repo.run("send", "say Again")).toMatchObject({ exitCode: 0, stdout: "Again\n" });
  expect([site.opened(), site.told()]).toEqual(["session/load", ""]);
});

test("undo takes back a call that was reported only after it had run, and can stop at one call", async () => {
  using site = acpSite();
  const { repo } = site;
  const stepped = "until git cat-file -e $(git hash-object b.txt); do sleep 0.05; done";
  await site.send(`rush echo b > b.txt\nrun ${stepped}; echo c > c.txt`);
  repo.json("undo", "--part", "2");
  expect([repo.exists("b.txt"), repo.exists("c.txt")]).toEqual([true, false]);
  repo.json("undo");
  expect(repo.exists("b.txt")).toBe(false);
});

test("a change that the agent reports in no call is the turn's own", async () => {
  using site = acpSite();
  await site.send("write b.txt new");
  expect(site.repo.json("undo").files.removed).toEqual(["b.txt"]);
});

test("--model is set where the agent offers it, refused if unknown, and remarked on if there is no choice", async () => {
  using site = acpSite({ ant: [], plain: ["plain"] });
  expect(await site.send("say Hi", "--model", "large")).toMatchObject({ model: "large" });
  expect(site.log().at(-2)?.params.value).toBe("large");
  expect((await site.send("say Hi", "--model", "huge")).error.message).toContain("It has: small, large.");
  const { exitCode, stderr } = site.repo.run("send", "say Hi", "--agent", "plain", "--model", "large");
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining("plain offers no choice of model")]);
});

test.each([
  ["whole where the agent takes them", [], ["image", "resource"]],
  ["as links where it does not", ["plain"], ["resource_link", "resource_link"]],
])("an image and a PDF go %s", async (_, quirks, types) => {
  using site = acpSite({ ant: quirks });
  site.repo.write({ "dot.png": PNG, "paper.pdf": "%PDF-1.4\n" });
  await site.send("say Seen", ...["dot.png", "paper.pdf", "a.txt"].flatMap((file) => ["--attach", file]));
  expect<string[]>(site.prompt().map(({ type }) => type)).toEqual(["text", ...types]);
  expect(site.prompt()[0]).toMatchObject({ text: expect.stringContaining("one\ntwo") });
  expect(site.repo.json("show").items[0].attachments).toHaveLength(3);
});

test.each([
  ["ask touch b", [], [], "reject_once"],
  ["ask touch b", ["--allow", "write"], [], "reject_once"],
  ["ask touch b", ["--allow", "command"], [], "allow_once"],
  ["ask touch b", ["--allow", "command"], ["always"], "cancelled"],
  ["ask-edit b", ["--allow", "write"], [], "allow_once"],
  ["ask-edit ../b", ["--allow", "write"], [], "reject_once"],
  ["run ln -s ../unmade link\nask-edit link", ["--allow", "write"], [], "reject_once"],
  ["ask-edit .git/config", ["--allow", "write"], [], "reject_once"],
])("%j with %j and quirks %j is answered %s", async (script, flags, quirks, answer) => {
  using site = acpSite({ ant: quirks });
  expect((await site.send(script, ...flags)).text).toBe(answer);
});

test("the agent reads and writes through mendcode only inside the worktree", async () => {
  using site = acpSite();
  const { repo } = site;
  repo.sh("echo private > ../outside.txt; ln -s .. up");
  expect((await site.send("write new/b.txt fresh\nread a.txt 2\nread new/b.txt")).text).toBe("two\nfresh");
  const refused = ["read ../outside.txt", "read up/outside.txt", "write ../outside.txt x", "write up/outside.txt x"];
  const { text } = await site.send([...refused, "write .git/hooks/x x", "read gone.txt"].join("\n"));
  expect(text.match(/is outside the worktree/g)).toHaveLength(4);
  expect(text).toMatch(/belongs to git.*not found/);
  expect([repo.read("../outside.txt"), repo.exists(".git/hooks/x")]).toEqual(["private\n", false]);
});

test("a read-only fork never starts an ACP agent", async () => {
  using site = acpSite();
  site.repo.turn("Start", "true");
  site.repo.json("fork", "--read-only");
  expect((await site.send("run touch b")).error.message).toContain("read-only");
  expect(site.log()).toEqual([]);
});

test("a project can neither name an ACP agent nor supply its program", async () => {
  using site = acpSite();
  const { repo } = site;
  repo.sh("printf '#!/bin/sh\\ntouch ran\\n' > agent; chmod +x agent");
  userConfig(repo, { acp: { ant: ["./agent"] } });
  expect((await site.send("say Hi")).error.code).toBe("not_found");
  repo.write({ ".mendcode.yaml": JSON.stringify({ acp: { theirs: [`${repo.root}/agent`] } }) });
  expect((await result(repo, "send", "Hi", "--agent", "theirs")).exitCode).toBe(1);
  expect(repo.exists("ran")).toBe(false);
});
