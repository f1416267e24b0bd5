import { expect, test } from "bun:test";
import { HookSession } from "../../support/agents/hooks";
import { BINARY, sandbox } from "../../support/sandbox";
import { listedIds } from "../../support/scenarios/organise";
import { isStored } from "../../support/scenarios/purge";

test("delete needs a yes, leaves the index at once, and gc then frees the objects", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const kept = repo.turn("Keep this", { "a.txt": "two\n" }).session;
  const { session } = repo.turn("zanzibar", { "b.txt": "stays on disk\n" }, "--new");
  const indexed = () => repo.exec(["grep", "-rlia", "zanzibar", ".git/mendcode"]).stdout !== "";
  repo.json("search", "zanzibar");
  expect(repo.refusal("session", "delete").hint).toContain("--yes");
  expect(repo.json("session", "delete", "--dry-run")).toMatchObject({ session, turns: 1 });
  expect([listedIds(repo), indexed()]).toEqual([[session, kept], true]);

  expect(repo.run("session", "delete", session, "--yes").stderr).toContain("`mendcode gc` frees");
  expect(indexed()).toBe(false);
  expect([listedIds(repo), repo.json("search", "zanzibar").hits]).toEqual([[kept], []]);
  expect(repo.git("for-each-ref", "--format=%(refname)", `refs/mendcode/**/${session}`)).toBe("");
  expect(repo.sh(`cd .git/mendcode-local/state; ls */${session}`)).toBe(`deleted/${session}\n`);
  expect([repo.json("doctor").ok, isStored(repo, "zanzibar")]).toEqual([true, true]);
  repo.json("gc");
  expect([isStored(repo, "zanzibar"), repo.read("b.txt"), repo.fsck()]).toEqual([false, "stays on disk\n", ""]);
  repo.json("undo", "-s", kept);
  expect(repo.read("a.txt")).toBe("one\n");
});

test("a fork keeps what it shares with its deleted parent", () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const { session } = repo.turn("Shared", { "a.txt": "two\n" });
  const fork = repo.json("fork").session;
  expect(repo.json("session", "delete", session, "--yes").forks).toEqual([fork]);
  repo.json("gc");
  repo.json("undo");
  expect([repo.read("a.txt"), repo.json("doctor").ok]).toEqual(["one\n", true]);
});

test("a session at work is refused, and its agent goes on in a new one once it is deleted", () => {
  using repo = sandbox();
  const agent = new HookSession(repo);
  const session = agent.prompt("First");
  expect(repo.refusal("session", "delete", "--yes").code).toBe("busy");
  agent.stop();
  repo.json("session", "delete", "--yes");
  const next = agent.prompt("Second");
  agent.stop();
  expect(next).not.toBe(session);
  expect(repo.json("sessions").sessions).toMatchObject([{ id: next, title: "Second", turns: 1 }]);
});

test.each([
  ["Enter keeps the session", "\r", 1],
  ["y deletes it", "y", 0],
])("on a terminal it asks first, and %s", async (_, key, left) => {
  using repo = sandbox();
  repo.turn("Work", "true");
  const data = (terminal: Bun.Terminal, bytes: Uint8Array) =>
    void (Buffer.from(bytes).includes("Yes") && terminal.write(key));
  const child = Bun.spawn([BINARY, "session", "delete"], { cwd: repo.root, env: repo.env, terminal: { data } });
  await child.exited;
  child.terminal?.close();
  expect(listedIds(repo)).toHaveLength(left);
});

test("the secrets of an unsent draft go with their session", () => {
  using repo = sandbox();
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  const isKept = () => repo.exec(["grep", "-rl", token, ".git/mendcode"]).stdout !== "";
  repo.turn("Work", "true");
  repo.json("handoff", `Use ${token}`);
  expect(isKept()).toBe(true);
  repo.json("session", "delete", "--yes");
  expect(isKept()).toBe(false);
});

test.each([
  ["names no journal", "git update-ref refs/mendcode/journal/$ID HEAD"],
  ["has lost its commit", "rm .git/objects/$(git rev-parse mendcode/journal/$ID | sed 's|..|&/|')"],
  ["holds rubbish", "echo rubbish > .git/refs/mendcode/journal/$ID"],
  ["is gone", "git update-ref -d refs/mendcode/journal/$ID"],
])("a session can be deleted when its journal's ref %s", (_, damage) => {
  using repo = sandbox({ "a.txt": "one\n" });
  const kept = repo.turn("Keep this", { "a.txt": "two\n" }).session;
  const { session } = repo.turn("zanzibar", "true", "--new");
  repo.json("search", "zanzibar");
  repo.sh(`ID=${session}; ${damage}`);
  expect(repo.run("session", "delete", session).stdout).toContain("whose journal cannot be read");
  expect(repo.json("session", "delete", session, "--yes")).toMatchObject({ session, unreadable: true, deleted: true });
  expect([listedIds(repo), repo.json("search", "zanzibar").hits, repo.json("doctor").ok]).toEqual([[kept], [], true]);
  repo.json("gc");
  expect(repo.fsck()).toBe("");
});
