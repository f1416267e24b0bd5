/** Format 1 kept local state under `refs/mendcode/local/`. */
import { expect, test } from "bun:test";
import { mergeForeignState, mergeState } from "../../core/store/format-1-local";
import { HookSession } from "../support/agents/hooks";
import { BINARY, Sandbox } from "../support/sandbox";
import { AS_ORDINARY_USER, lacksOrdinaryUser } from "../support/system/users";
import { Fixture } from "./fixture";

const LOCAL = "refs/mendcode/local";

const oldRefs = (repo: Sandbox) => repo.git("for-each-ref", "--format=%(refname)", LOCAL);
const copyIds = (repo: Sandbox) => repo.json("recover").copies.map(({ id }) => id);

/** Stores a piece of state as the release does. */
function writeAsRelease(repo: Sandbox, name: string, value: unknown): void {
  const message = `mendcode: local state\n\n${JSON.stringify(value)}`;
  repo.git("update-ref", `${LOCAL}/${name}`, repo.git("commit-tree", "-m", message, repo.git("mktree")));
}

const prompt = (id: string) => ({ id, at: 1, prompt: { text: id }, agent: "a", policy: "after-response", allow: [] });

test.each([
  ["sessions", { worktree: "a", log: "old" }, { worktree: "b" }, { worktree: "b" }],
  ["drafts", { text: "kept", original: "x" }, {}, { text: "kept", original: "x" }],
  ["drafts", { text: "old", original: "x" }, { text: "new" }, { text: "new" }],
  ["fetched", ["a", "b"], ["b", "c"], ["a", "b", "c"]],
  [
    "worktrees",
    { current: "a", active: ["a"], shows: { a: "f" } },
    { current: "b", active: ["b"] },
    { current: "b", active: ["a", "b"], shows: { a: "f" } },
  ],
  [
    "conversations",
    {
      latest: [
        { agent: "pi", key: "1" },
        { agent: "codex", key: "2" },
      ],
    },
    { latest: [{ agent: "pi", key: "3" }] },
    {
      latest: [
        { agent: "pi", key: "3" },
        { agent: "codex", key: "2" },
      ],
    },
  ],
  [
    "queues",
    { entries: [{ id: "held" }, { id: "sent" }], receipts: [] },
    { entries: [{ id: "new" }], receipts: [{ id: "sent" }] },
    { entries: [{ id: "held" }, { id: "new" }], receipts: [{ id: "sent" }] },
  ],
])("in %s, %j and the release's later %j give %j, however often", (folder, stored, written, merged) => {
  expect(mergeState(folder, stored, written)).toEqual(merged);
  expect(mergeState(folder, merged, written)).toEqual(merged);
});

test.each([
  ["worktrees", { current: "ours" }, { current: "theirs" }, { current: "ours" }],
  ["drafts", undefined, { text: "theirs" }, { text: "theirs" }],
  ["grants", undefined, { grants: [{ session: "a" }] }, undefined],
  ["queues", undefined, { entries: [{ id: "a" }], runner: { pid: 1 } }, { entries: [{ id: "a" }] }],
])("in %s, %j and another repository's %j give %j", (folder, stored, written, merged) => {
  expect(mergeForeignState(folder, stored, written)).toEqual(merged);
});

test.each([
  ["a command that only reads", (repo: Sandbox) => repo.json("timeline")],
  ["a hook", (repo: Sandbox) => new HookSession(repo).prompt("Go on")],
])("%s migrates, safety copies keep their ids, and gc frees the old objects", (_, first) => {
  using repo = new Fixture("local-state");
  const newestPlan = repo.git("rev-parse", `${LOCAL}/restores~`);
  repo.git("pack-refs", "--all");
  first(repo);
  expect([oldRefs(repo), repo.exists(`.git/${LOCAL}`)]).toEqual(["", false]);
  expect(repo.json("recover").copies[0].commit).toBe(newestPlan);
  repo.json("gc");
  expect(repo.exec(["git", "cat-file", "-e", newestPlan]).exitCode).not.toBe(0);
  expect(copyIds(repo)).toEqual(expect.arrayContaining([repo.ids.copy, repo.ids.linkedCopy]));
  expect(repo.fsck()).toBe("");
});

test.skipIf(lacksOrdinaryUser())("a read-only repository is read as it is", () => {
  using repo = new Fixture("local-state");
  const refs = repo.git("for-each-ref");
  repo.sh(`cp ${BINARY} ../mendcode; chmod -R a+rX,a-w ..`);
  const read = (...args: string[]) =>
    JSON.parse(repo.ok([...AS_ORDINARY_USER, `${repo.base}/mendcode`, "--json", ...args]));
  expect(read("status").session).toBe(repo.ids.main);
  expect(read("-C", "../linked", "status").session).toBe(repo.ids.fork);
  expect(read("recover").copies.map(({ id }) => id)).toContain(repo.ids.copy);
  expect(read("timeline").turns).not.toBeEmpty();
  expect(JSON.stringify(read("sessions"))).toContain("Deploy with");
  expect([repo.git("for-each-ref"), repo.exists(".git/mendcode-local")]).toEqual([refs, false]);
});

test("while git holds the lock on its packed refs, turns are recorded and the old refs count for nothing", () => {
  using repo = new Fixture("local-state");
  repo.sh("git pack-refs --all; touch -t 202001010000 .git/packed-refs.lock");
  const { session } = repo.turn("Anew", { "new.txt": "new\n" }, "--new");
  expect(repo.json("status").session).toBe(session);
  expect([oldRefs(repo) === "", repo.exists(".git/packed-refs.lock")]).toEqual([false, true]);
  repo.sh("rm .git/packed-refs.lock");
  expect(repo.json("status").session).toBe(session);
  expect(oldRefs(repo)).toBe("");
});

test("what the release writes after a migration is added to what was migrated", () => {
  using repo = new Fixture("queue");
  using other = new Fixture("queue");
  const { session } = repo.json("status");
  writeAsRelease(repo, `queues/${session}`, { entries: [prompt("later")], receipts: [] });
  expect(repo.json("queue").prompts).toMatchObject([...other.json("queue").prompts, { text: "later" }]);
  expect(oldRefs(repo)).toBe("");
});

test("a restore log that the release begins after a migration is added to ours", () => {
  using repo = new Fixture("local-state");
  const log = repo.git("rev-parse", `${LOCAL}/restores`);
  repo.git("update-ref", "-d", `${LOCAL}/restores`);
  repo.turn("Ours", { "ours.txt": "ours\n" }, "--new");
  const { copy } = repo.json("undo");
  repo.git("update-ref", `${LOCAL}/restores`, log);
  expect(copyIds(repo)).toEqual(expect.arrayContaining([copy, repo.ids.copy]));
  repo.sh("git gc -q --prune=now");
  for (const id of [copy, repo.ids.copy]) repo.json("recover", id);
  expect([repo.read("ours.txt"), repo.state()["greet.txt"]]).toEqual(["ours\n", "file 640 mine \xff\0\n"]);
});

test("a mirror of a repository that crashed in a restore changes no file, and keeps the safety copy", () => {
  using origin = new Fixture("restore-part-way");
  using clone = new Sandbox();
  clone.sh(
    `cp -a ${origin.root}/. .; rm -rf .git; git clone -q --mirror ${origin.root} .git; git config core.bare false`,
  );
  const files = clone.state();
  expect(copyIds(clone)).toHaveLength(1);
  expect([clone.state(), oldRefs(clone)]).toEqual([files, ""]);

  const { session } = clone.turn("Here", "true", "--new");
  clone.git("fetch", "--quiet", "origin", `${LOCAL}/*:${LOCAL}/*`);
  expect(clone.json("status").session).toBe(session);
  expect(copyIds(clone)).toHaveLength(1);
});

test("a project that was moved after it crashed in a restore is still rolled back", () => {
  using repo = new Fixture("restore-part-way");
  repo.sh("cp -a . ../moved; rm -rf .git");
  repo.json("-C", "../moved", "timeline");
  expect(repo.state(`${repo.base}/moved`)).toEqual(repo.expected.notUndone);
});
