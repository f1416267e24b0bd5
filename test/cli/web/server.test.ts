import { expect, test } from "bun:test";
import { chmodSync } from "node:fs";
import { HookSession } from "../../support/agents/hooks";
import { sandbox } from "../../support/sandbox";
import { call, numbered, talk } from "../../support/scenarios/export";
import { lines, liveNumbers } from "../../support/scenarios/history";
import { fakeToken, until } from "../../support/scenarios/recording";
import { startUi } from "../../support/scenarios/web";

/** All the lines that the page can get of a diff. */
async function textOf(ui, { key, files }) {
  const pages = await Promise.all(files.map((_, file) => ui.get("rows", { key, file })));
  return JSON.stringify(pages);
}

test("nothing is served without the secret, to another name, or to another page", async () => {
  using repo = sandbox();
  const { session } = repo.turn("Plant beans", { "a.txt": "a\n" });
  await using ui = await startUi(repo);
  const body = JSON.stringify({ project: repo.root, session, action: { name: "label", turn: 1, text: "mine" } });
  const refused = await Promise.all([
    fetch(`${ui.origin}/`),
    fetch(`${ui.origin}/api/sessions`),
    fetch(`${ui.url}api/sessions`, { headers: { Host: "rebound.example" } }),
    fetch(`${ui.url}act`, { method: "POST", body, headers: { Origin: "http://127.0.0.1:1" } }),
  ]);
  expect(refused.map(({ status }) => status)).toEqual([403, 403, 403, 403]);
  expect((await fetch(`${ui.url}act?${new URLSearchParams({ body })}`)).status).toBe(405);
  expect(repo.json("timeline").turns[0].label).toBeUndefined();

  const page = await fetch(ui.url.slice(0, -1));
  expect(page.url).toBe(ui.url);
  expect(page.headers.get("content-security-policy")).toStartWith("default-src 'none'; script-src 'self';");
  expect((await ui.get("sessions")).sessions).toMatchObject([{ title: "Plant beans" }]);
  expect(await ui.stop()).toBe(0);
});

test("it opens the browser, works from any folder, and names a port that is taken", async () => {
  using repo = sandbox();
  repo.turn("Plant beans", "true");
  for (const name of ["xdg-open", "open"]) {
    repo.write({ [`../bin/${name}`]: `#!/bin/sh\nprintf %s "$1" > ${repo.base}/opened\n` });
    chmodSync(`${repo.base}/bin/${name}`, 0o755);
  }
  repo.env.PATH = `${repo.base}/bin:${repo.env.PATH}`;
  await using ui = await startUi(repo, { cwd: repo.home, flags: [] });

  await until(() => repo.exists("../opened") && repo.read("../opened") === ui.url);
  expect((await ui.get("search", { q: "planting", project: "" })).hits).toMatchObject([{ project: repo.root }]);
  expect(repo.refusal("ui", "--no-open", "--port", new URL(ui.url).port).message).toContain("is in use");
  expect(repo.run("ui", "--port", "70000").exitCode).toBe(2);
  expect((await ui.get("code", { project: repo.base })).error.code).toBe("not_found");
  expect((await ui.act("x", { name: "purge" })).error.code).toBe("invalid_input");
});

test("no query changes a ref, an object or a file, even with a turn whose agent is gone", async () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const { session } = repo.turn("One", { "a.txt": "b\n" });
  const fork = repo.json("fork", "--worktree").session;
  const agent = Bun.spawn(["sleep", "600"]);
  repo.json("turn", "begin", "-m", "Two", "--pid", String(agent.pid));
  agent.kill();
  await agent.exited;
  const stored = () => [repo.git("for-each-ref"), repo.git("count-objects", "-v"), repo.state()];
  const before = stored();
  await using ui = await startUi(repo);

  const values = { session, turn: "1", path: "a.txt", revision: "HEAD", q: "one", by: "day", from: session, to: fork };
  const names = "projects sessions search usage session timeline turn review family compare forkDiff code blame commit";
  for (const name of [...names.split(" "), "fileTurns", "fileAtTurn"])
    expect([name, (await ui.get(name, values)).error]).toEqual([name, undefined]);
  expect(await ui.get("turn", { session, turn: "2" })).toMatchObject({ isRunning: true });
  expect(stored()).toEqual(before);
});

test("no view holds a protected file's content", async () => {
  using repo = sandbox({ ".gitignore": "diary.md\n" });
  repo.write({ "diary.md": "hush one\n", ".env": "WORD=hush\n" });
  const inputs = [
    { file_path: `${repo.root}/diary.md` },
    { files: [{ path: "diary.md" }] },
    { include: [".env"] },
    "apply('*** Begin Patch\\n*** Update File: .env\\n+hush')",
  ];
  const items = inputs.map((input, at) => ({ ...call("Read", input, "dear hush one"), itemId: `c${at}` }));
  talk(repo, "Read it", items, { "diary.md": "hush two\n", "later.txt": "hush three\n", "open.txt": "loud\n" });
  repo.sh("echo later.txt >> .gitignore; git add -f .env; git commit -qm Oops; ln -s . here");
  const { session } = repo.json("status");
  await using ui = await startUi(repo);

  const turn = await ui.get("turn", { session, turn: "1" });
  expect(turn.protected).toEqual([{ path: "diary.md", status: "modified" }]);
  const answers = [
    turn,
    await ui.get("review", { session }),
    await ui.get("commit", { revision: "HEAD" }),
    await ui.act(session, { name: "undo", turn: 1, flags: { ignored: true } }),
  ];
  const texts = await Promise.all(answers.map(async (it) => JSON.stringify(it) + (await textOf(ui, it.diff))));
  expect(texts.map((text) => [/hush/.test(text), /loud/.test(text)])).toEqual([
    [false, true],
    [false, true],
    [false, false],
    [false, true],
  ]);
  for (const { itemId: item } of items)
    expect(await ui.get("call", { session, turn: "1", item })).toEqual({ isProtected: true, fields: [], result: "" });
  expect((await ui.get("search", { q: "dear" })).hits).toMatchObject([{ turn: 1, snippet: "" }]);
  for (const path of [
    "diary.md",
    ".env",
    "./x/../diary.md",
    "here/diary.md",
    `${repo.root}/.env`,
    "../home/.gitconfig",
    ".git/config",
  ])
    expect([path, (await ui.get("blame", { path })).error?.code]).toEqual([
      path,
      expect.stringMatching(/invalid_input|not_found/),
    ]);
  expect((await ui.get("fileAtTurn", { session, turn: "1", path: "later.txt" })).error.message).toContain("ignored");

  const decisions = answers[1].hunks.map(({ id }) => ({ id, verdict: "keep", comment: "Fine" }));
  const review = { name: "review", decisions };
  await ui.act(session, review, (await ui.act(session, review)).digest);
  expect(repo.json("show").prompt.match(/hush|loud/g)).toEqual(["loud"]);
  repo.write({ ".mendcode.yaml": "snapshot: { exclude: [open.txt] }\nnonsense: 1\n" });
  expect((await ui.get("blame", { path: "open.txt" })).error.message).toContain("nonsense");
});

test("an action runs only as it was previewed, and a conflict offers the command's ways on", async () => {
  using repo = sandbox({ "a.txt": lines() });
  const { session } = repo.turn("One", { "a.txt": lines({ 1: "turn" }) });
  await using ui = await startUi(repo);
  const undo = { name: "undo", turn: 1, flags: {} };

  const first = await ui.act(session, undo);
  repo.turn("Two", { "b.txt": "b\n" });
  expect(await ui.act(session, undo, first.digest)).toMatchObject({
    state: "preview",
    lines: { 0: "Would undo turns 1, 2: One" },
  });
  repo.write({ "a.txt": lines({ 1: "turn", 9: "mine" }) });
  expect(await ui.act(session, undo, first.digest)).toMatchObject({ state: "conflict", gentler: "merge" });
  expect(liveNumbers(repo)).toEqual([1, 2]);

  const merging = { ...undo, flags: { merge: true } };
  expect((await ui.act(session, merging, (await ui.act(session, merging)).digest)).state).toBe("done");
  expect([repo.read("a.txt"), repo.exists("b.txt")]).toEqual([lines({ 9: "mine" }), false]);
});

test("a running turn is redacted as a stored one is", async () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  const session = agent.prompt("Log in");
  agent.startCall("Bash", { command: `login ${fakeToken()}` })(`Welcome, ${fakeToken()}`);
  await using ui = await startUi(repo);

  const turn = await ui.get("turn", { session, turn: "1" });
  const details = await ui.get("call", { session, turn: "1", item: turn.items[1].item });
  expect(details.result).toStartWith("Welcome, ‹secret");
  expect(JSON.stringify([turn, details])).not.toContain(fakeToken());
});

test("the pages of a long diff hold each line once", async () => {
  using repo = sandbox({ "a.txt": numbered("old", 150) });
  const { session } = repo.turn("Rewrite", { "a.txt": numbered("new", 299) });
  await using ui = await startUi(repo);
  const { key } = (await ui.get("turn", { session, turn: "1" })).diff;

  const pages = await Promise.all([0, 1, 2].map((page) => ui.get("rows", { key, page })));
  expect(pages.map(({ more }) => more)).toEqual([true, true, false]);
  const side = (name) =>
    pages
      .flatMap(({ rows }) => rows.flatMap((row) => row[name] ?? []))
      .map(({ pieces }) => `${pieces.map(({ text }) => text).join("")}\n`)
      .join("");
  expect([side("removed"), side("added")]).toEqual([numbered("old", 150), numbered("new", 299)]);
});
