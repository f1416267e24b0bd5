import { expect, test } from "bun:test";
import { HookSession } from "../../../support/agents/hooks";
import { BINARY, type Sandbox } from "../../../support/sandbox";
import { fakeToken } from "../../../support/scenarios/recording";
import { statuses, Team } from "../../../support/scenarios/team";

const TOKEN = fakeToken();
const include = (path: string) => ({ ".mendcode.yaml": `snapshot:\n  include: ["${path}"]\n` });

const CASES: [string, (repo: Sandbox) => unknown, object][] = [
  [
    "a credential in an undone turn",
    (repo) => [repo.turn("Add", { "src/key.ts": `//\nkey("${TOKEN}")` }), repo.json("undo")],
    { kind: "credential", path: "src/key.ts", line: 2, where: "turn 1" },
  ],
  [
    "a credential that was there only between two tool calls",
    (repo) => {
      const agent = new HookSession(repo);
      agent.prompt("Try");
      agent.write({ "try.txt": TOKEN });
      agent.shell("rm try.txt");
      agent.stop();
    },
    { kind: "credential", path: "try.txt", where: "a tool call's snapshot" },
  ],
  [
    "a credential file that was opted in",
    (repo) => [repo.write(include(".env")), repo.turn("Add", { ".env": "PIN=1" })],
    { kind: "credential", path: ".env" },
  ],
  [
    "an ignored file that was opted in, though neither rule is still there",
    (repo) => {
      repo.write({ ".gitignore": "data/\n", ...include("data/") });
      repo.turn("Add", { "data/people.csv": "names" });
      repo.write({ ".gitignore": null, ".mendcode.yaml": null });
    },
    { kind: "ignored", path: "data/people.csv" },
  ],
  [
    "a file that the snapshot's attributes encrypt",
    (repo) => {
      repo.turn("Add", {
        "vault/.gitattributes": "*.txt filter=git-crypt diff=x\nopen.txt !filter\n",
        "vault/a.txt": "a",
        "vault/open.txt": "b",
      });
      repo.write({ vault: null });
    },
    { kind: "filtered", path: "vault/a.txt" },
  ],
  [
    "a file that a macro outside the tree encrypts",
    (repo) => [
      repo.write({ ".git/info/attributes": "[attr]hush filter=crypt\n*.cfg hush\n" }),
      repo.turn("Add", { "a.cfg": "a" }),
    ],
    { kind: "filtered", path: "a.cfg" },
  ],
];

test.each(CASES)("push refuses %s, unless told otherwise", (_, record, finding) => {
  using team = new Team();
  const { laptop } = team;
  record(laptop);
  const { exitCode, stdout } = laptop.run("push", "--json");
  const { sessions, error } = JSON.parse(stdout);
  expect([exitCode, sessions[0].findings]).toMatchObject([1, [finding]]);
  expect(error.message).toContain(sessions[0].findings[0].path);
  expect(stdout).not.toContain(TOKEN);
  expect(team.remoteRefs()).toBe("");
  expect(statuses(laptop, "push", "--no-files")).toEqual(["new"]);
  expect(laptop.refusal("push").code).toBe("invalid_input");
  expect(statuses(laptop, "push", "--allow-sensitive")).toEqual(["updated"]);
});

test("what the remote has already, tracked files and LFS files are no reason to refuse", () => {
  using team = new Team({ "fixture.txt": TOKEN, ".gitattributes": "*.bin filter=lfs\n", "kept.log": "old" });
  const { laptop } = team;
  laptop.turn("Work", { ".gitignore": "*.log\n", "kept.log": "new", "big.bin": "x" });
  laptop.git("rm", "--quiet", "--cached", "kept.log");
  expect(laptop.json("push").sessions).toMatchObject([{ files: [".gitignore", "big.bin", "kept.log"], findings: [] }]);
});

test("a refused session holds up no other, and a purge clears it", () => {
  using team = new Team();
  const { laptop } = team;
  const clean = laptop.turn("Clean", "true").session;
  laptop.turn("Leak", { "key.txt": TOKEN }, "--new");
  const { exitCode, stdout } = laptop.run("push", "--all");
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining("key.txt:1  a credential, in turn 1")]);
  expect(team.remoteRefs()).toContain(clean);
  laptop.json("purge", "key.txt", "--yes");
  expect(statuses(laptop, "push")).toEqual(["new"]);
  expect(team.remoteHolds(TOKEN)).toBe(false);
});

test("--allow lets the named paths through, and no other", () => {
  using team = new Team();
  const { laptop } = team;
  laptop.turn("Add", { "test/deep/sample.ts": TOKEN, "demo.pem": "x", "real.ts": TOKEN });
  expect(laptop.refusal("push", "--allow", "test/,*.pem").message).toEndWith("this machine: real.ts.");
  expect(statuses(laptop, "push", "--allow", "test/,*.pem,real.ts")).toEqual(["new"]);
});

test.each([
  ["Enter sends nothing", "\r", 1],
  ["y sends it", "y", 0],
])("on a terminal push shows what would leave and asks: %s", async (_, key, exitCode) => {
  using team = new Team();
  const { root: cwd, env } = team.laptop;
  team.laptop.turn("Add", "echo new > new.txt");
  let shown = "";
  const data = (terminal: Bun.Terminal, bytes: Uint8Array) => {
    const wasAsked = shown.includes("Yes");
    shown += Buffer.from(bytes);
    if (!wasAsked && shown.includes("Yes")) terminal.write(key);
  };
  const push = Bun.spawn([BINARY, "push"], { cwd, env, terminal: { cols: 160, data } });
  await using _terminal = push.terminal;
  expect(await push.exited).toBe(exitCode);
  expect(shown).toMatch(/sends 1 file.*whole source tree.*Push it\?/s);
  expect(team.remoteRefs() === "").toBe(exitCode !== 0);
});

test.each([
  ["a new address", "git remote set-url origin ../other.git"],
  ["a push URL", "git remote set-url --push origin ../other.git; git -C ../other.git fetch -q ../seed main:main"],
])("what was fetched from elsewhere is scanned before it goes to %s", (_, redirect) => {
  using team = new Team({ "fixture.txt": TOKEN });
  const { laptop } = team;
  laptop.turn("Work", "true");
  laptop.sh(`git init -q --bare ../other.git; git init -q -b main ../seed; git -C ../seed commit -q --allow-empty -m Seed
    ${redirect}`);
  expect(laptop.refusal("push").message).toContain("fixture.txt");
});

test("a branch that has moved on still counts for the files that were fetched from it", () => {
  using team = new Team({ "fixture.txt": TOKEN });
  team.desktop.sh("git commit -q --allow-empty -m Later; git push -q");
  team.laptop.turn("Work", { "new.txt": "new" });
  expect(team.laptop.json("push").sessions).toMatchObject([{ files: ["new.txt"], findings: [] }]);
});
