import { expect, test } from "bun:test";
import { SessionDocument } from "../../../../core/model/session-document";
import { sandbox } from "../../../support/sandbox";
import { call, exported, numbered, reply, talk, thought } from "../../../support/scenarios/export";
import { fakeToken } from "../../../support/scenarios/recording";

const FORMATS = ["json", "markdown", "html"];

test("a secret in a diff is redacted, with the number that it has in the conversation", () => {
  using repo = sandbox({ "config.ts": `use("${fakeToken("oLd1")}");\n` });
  talk(repo, `Use ${fakeToken()}`, [], { "config.ts": `use("${fakeToken()}");\n`, [`${fakeToken()}.txt`]: "x\n" });

  const [turn] = repo.json("export").turns;
  expect(turn.items[0].text).toBe("Use ‹secret:1›");
  expect(turn.changes[0].diff).toBe('@@ -1,1 +1,1 @@\n-use("‹secret:2›");\n+use("‹secret:1›");');
  for (const format of FORMATS) expect(exported(repo, format)).not.toMatch(/oLd1oLd1|aB3aB3/);
});

test("a hunk that holds only a piece of a private key shows none of it, and keeps its line numbers", () => {
  const edge = (word: string) => `-----${word} RSA PRIVATE KEY-----\n`;
  const key = edge("BEGIN") + "MIIEowIBAAKCAQEAkeybody\n".repeat(10) + edge("END");
  using repo = sandbox({ "fixture.txt": `${key}old\n` });
  talk(repo, "Edit below the key", [], { "fixture.txt": `${key}new\n` });

  expect(repo.run("diff").stdout).toContain("keybody");
  expect(repo.json("export").turns[0].changes[0].diff).toBe(
    `@@ -10,4 +10,4 @@\n${" ‹secret:1›\n".repeat(3)}-old\n+new`,
  );
});

test("a tracked credential file is named, and its lines are withheld", () => {
  using repo = sandbox({ ".env": "PIN=shapeless\n", ".env.example": "PIN=\n" });
  talk(repo, "Rotate", [], { ".env": "PIN=formless\n", ".env.example": "PIN=sample\n" });

  expect(repo.json("export")).toMatchObject({
    truncated: true,
    turns: [{ changes: [{ path: ".env", withheld: "credentials" }, { diff: expect.stringContaining("sample") }] }],
  });
  for (const format of FORMATS) expect(exported(repo, format)).not.toMatch(/shapeless|formless/);
});

test("an ignored file that snapshots take in is withheld, and so is one that git would encrypt", () => {
  using repo = sandbox({
    ".mendcode.yaml": "snapshot:\n  include: [local/]\n",
    ".gitignore": "local/\n*.gen\n",
    "deploy/.gitattributes": "*.vault filter=git-crypt\n",
    "deploy/old/keys.vault": "shapeless\n",
  });
  repo.sh("echo 1 > tracked.gen; git add -f tracked.gen; git commit -qm Track");
  talk(repo, "Move", [], { "deploy/old": null, "local/deep/notes": "formless\n", "tracked.gen": "2\n" });

  expect(repo.json("export").turns[0].changes).toMatchObject([
    { path: "deploy/old/keys.vault", withheld: "filtered" },
    { path: "local/deep/notes", withheld: "ignored" },
    { path: "tracked.gen", diff: "@@ -1,1 +1,1 @@\n-1\n+2" },
  ]);
  expect(exported(repo, "html")).not.toMatch(/shapeless|formless/);
});

test("a secret that was stored as it is, as in a branch's name, is redacted in every format", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  repo.git("checkout", "-qb", fakeToken());
  talk(repo, "Work", []);

  expect(repo.json("export").turns[0].branch).toBe("‹secret:1›");
  const { stdout, stderr } = repo.run("export", "--format", "jsonl");
  expect(stdout).toContain("‹secret:1›");
  expect(stdout).not.toContain(fakeToken());
  expect(stderr).toContain("a stored secret was redacted");
});

test("a secret that colour codes had hidden is redacted once they are taken out", () => {
  using repo = sandbox();
  const coloured = `\x1b[31m${fakeToken().slice(0, 6)}\x1b[0m${fakeToken().slice(6)}`;
  talk(repo, "Search", [call("Bash", {}, `found ${coloured}`)]);
  for (const format of ["markdown", "html"]) expect(exported(repo, format)).toContain("found ‹secret:1›");
});

test("redacting again leaves the markers, and the text beside them, as they were", () => {
  using repo = sandbox();
  talk(repo, "Connect to postgres://app:hunter22@db.example.com/shop", []);
  expect(repo.json("export").title).toBe("Connect to postgres://app:‹secret:1›@db.example.com/shop");
});

test("--sanitize keeps the structure and none of the content", () => {
  using repo = sandbox({ "private.txt": "private before\n" });
  repo.git("checkout", "-qb", "private-branch");
  const subAgent = { call: "private-id", agent: "private-agent", result: "private result", state: "completed" };
  const items = [
    thought("private thought"),
    {
      ...call("Task", { "private key": ["private"] }, numbered("private", 99), "failed"),
      itemId: "private-id",
      subAgent,
    },
    {
      ...reply("private reply"),
      attachments: [{ name: "private.png", mime: "image/png", bytes: 3 }],
      extra: "private",
    },
    { kind: "a private kind", text: "private", source: "a private source" },
  ];
  talk(repo, "private prompt", items, { "private.txt": "private after\n", "private/new.txt": "private\n" });
  talk(repo, "private again", [], { "private/new.txt": null });
  repo.json("label", "private label");

  for (const format of FORMATS) expect(exported(repo, format, "--sanitize")).not.toMatch(/private|mendcode-test/i);
  expect(repo.json("export", "--sanitize", "-o", ".").file).toMatch(/^session-\w+\.json$/);
  const { turns, title, sanitized } = SessionDocument.parse(repo.json("export", "--sanitize"));
  expect([title, sanitized]).toEqual(["[redacted:title]", true]);
  expect(turns.map(({ changes = [] }) => changes.map(({ path }) => path))).toEqual([
    ["[redacted:path-1]", "[redacted:path-2]"],
    ["[redacted:path-2]"],
  ]);
  expect(turns[0]?.items).toMatchObject([
    { kind: "user_message", text: "[redacted:text]" },
    { kind: "reasoning" },
    {
      itemId: "item-3",
      status: "failed",
      tool: { name: "Task", input: "[redacted:input]" },
      subAgent: { call: "item-3" },
    },
    { kind: "agent_message", attachments: [{ mime: "image/png", bytes: 3 }] },
    { text: "[redacted:text]" },
  ]);
});
