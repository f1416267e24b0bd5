import { expect, test } from "bun:test";
import { utimesSync } from "node:fs";
import { HookSession } from "../../support/agents/hooks";
import { Sandbox } from "../../support/sandbox";
import { bytesIn, ChangingDatabase, untilPacked } from "../../support/scenarios/database";
import { ENV, guardedProject, PHRASE, results } from "../../support/scenarios/protected";
import { until } from "../../support/scenarios/recording";
import { findOpenToOthers } from "../../support/shell";

const STORE = ".git/mendcode-local/protected";

function copies(repo: Sandbox): string {
  const env = { GIT_OBJECT_DIRECTORY: `${repo.root}/${STORE}/blobs` };
  return repo.ok(["git", "cat-file", "--batch-all-objects", "--batch"], { env });
}

/** Moves the records this many days into the past. */
function age(repo: Sandbox, days: number): void {
  for (const name of repo.sh(`ls ${STORE}/changes`).trim().split("\n")) {
    const file = `${STORE}/changes/${name}`;
    repo.write({ [file]: repo.read(file).replace(/"at":(\d+)/g, (_, at) => `"at":${Number(at) - days * 86_400_000}`) });
  }
}

test("recover lists what was lost, by a turn or by hand, and puts it back", () => {
  using repo = guardedProject();
  repo.turn("Empty it", ": > dev.db");
  repo.write({ ".env": null, uploads: null });
  repo.turn("Look", "true");
  const [byHand, byTurn] = repo.json("recover").protected;
  expect([byHand.files, byTurn.files, byTurn.turn]).toEqual([
    [".env", "uploads/2026/b.png", "uploads/a.png"],
    ["dev.db"],
    1,
  ]);
  expect(repo.run("recover").stdout).toMatch(/before turn 1 +dev\.db/);

  expect(results(repo.json("recover", byHand.id, "--", ".env"))).toEqual({ ".env": "restored" });
  repo.json("recover", byTurn.id);
  expect([repo.read(".env"), repo.read("dev.db"), repo.exists("uploads")]).toEqual([ENV, "rows\n", false]);
});

test("an earlier version expires by itself, and undo then says so; a file's present one never does", async () => {
  using repo = guardedProject();
  repo.turn("Delete", "rm .env");
  age(repo, 13);
  repo.json("gc");
  expect(copies(repo)).toContain(PHRASE);
  age(repo, 2);
  const twoDaysAgo = new Date(Date.now() - 2 * 86_400_000);
  utimesSync(`${repo.root}/${STORE}/swept`, twoDaysAgo, twoDaysAgo);
  repo.json("label", "old");
  await until(() => !copies(repo).includes(PHRASE));
  await untilPacked(repo);

  expect(copies(repo)).toContain("picture a");
  expect(repo.json("undo")).toMatchObject({ complete: false, protected: [{ path: ".env", result: "expired" }] });
  expect(repo.json("doctor").problems).toEqual([]);
});

test("gc --older-than removes earlier versions after asking", () => {
  using repo = guardedProject();
  repo.turn("Delete", "rm .env");
  age(repo, 3);
  expect(repo.refusal("gc", "--older-than", "2d").message).toContain("--yes");
  expect(repo.json("gc", "--older-than", "2d", "--yes").protectedVersions).toBe(1);
  expect(copies(repo)).not.toContain(PHRASE);
});

test("a large database's versions cost what changed, and each can be taken back", async () => {
  using repo = guardedProject({ ".git/info/exclude": "*.sqlite3\n" });
  const database = new ChangingDatabase(repo, 3);
  const agent = new HookSession(repo);
  const hashes = Array.from({ length: 12 }, (_, turn) => {
    const hash = database.hash();
    agent.prompt(`Turn ${turn}`);
    database.changeIn(agent);
    agent.stop();
    return hash;
  });
  await untilPacked(repo);
  repo.json("gc");
  expect(repo.json("status").protection.bytes).toBeGreaterThan(database.size - 1e5);
  expect(bytesIn(repo)).toBeLessThan(3 * database.size);
  expect(repo.sh(findOpenToOthers(STORE))).toBe("");
  for (const hash of hashes.reverse()) {
    repo.json("undo", "--ignored");
    expect(database.hash()).toBe(hash);
  }
  await untilPacked(repo);
});

test.each([[[".env"]], [["--text", PHRASE]]])("purge %j deletes the copies, those that an undo saved too", (target) => {
  using repo = guardedProject();
  repo.turn("Change", "echo MORE=1 >> .env");
  repo.json("undo", "--ignored");
  expect(repo.json("purge", ...target, "--dry-run").protectedFiles).toEqual([".env"]);
  const { notes } = repo.json("purge", ...target, "--yes");

  expect(notes).toEqual([expect.stringMatching(/^\.env will get a new protected copy/)]);
  expect(copies(repo)).not.toContain(PHRASE);
  expect(copies(repo)).toContain("picture a");
  expect(repo.json("doctor").problems).toEqual([]);
  repo.turn("Delete", "rm .env");
  repo.json("undo");
  expect(repo.read(".env")).toBe(ENV);
});

test.each([
  ["is captured", "true", true],
  ["is ignored by now", "echo keys/ >> .gitignore", false],
  ["is excluded by now", "printf 'snapshot:\\n  exclude: [keys]\\n' > .mendcode.yaml", false],
  ["is ignored but tracked", "git add keys; echo keys/ >> .gitignore", true],
])("purge of a file that %s warns that it would be recorded again only if it would", (_, script, warns) => {
  using repo = guardedProject();
  repo.turn("Add", { "keys/a.txt": "private\n" });
  repo.sh(script);
  expect(repo.json("purge", "keys/a.txt", "--yes").notes.join().includes("would record it again")).toBe(warns);
});

test.each([
  ["copies", `find ${STORE}/blobs -type f | while read f; do rm $f; echo junk > $f; done`],
  ["inventory", `echo junk > ${STORE}/inventories/main`],
  ["records", `for f in ${STORE}/changes/*; do echo junk > $f; done`],
  ["permissions", `chmod 755 ${STORE}`],
])("doctor finds and mends damaged %s, and the files are protected again", (_, damage) => {
  using repo = guardedProject();
  repo.turn("Change", "echo more >> dev.db");
  repo.sh(damage);
  expect(repo.run("doctor").exitCode).toBe(1);
  expect(repo.json("doctor", "--fix").problems).toEqual([]);
  repo.turn("Delete", "rm .env");
  repo.json("undo");
  expect(repo.read(".env")).toBe(ENV);
});

test("a plain folder's copies move into the repository that a turn makes of it", () => {
  using repo = new Sandbox();
  repo.write({ ".env": ENV, "app.js": "one\n" });
  repo.turn("Start over", "rm .env; git init -q");
  expect(results(repo.json("undo"))).toEqual({ ".env": "restored" });
  expect(repo.sh("find ../home -name protected")).toBe("");
});

test("gc in one worktree keeps to the longer limit of another", () => {
  using repo = guardedProject({ ".mendcode.yaml": "protect:\n  days: 90\n" });
  repo.git("worktree", "add", "-q", "../linked");
  repo.turn("Delete", "rm .env");
  age(repo, 20);
  repo.json("-C", "../linked", "gc");
  expect(results(repo.json("undo"))).toEqual({ ".env": "restored" });
});
