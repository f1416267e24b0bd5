import { expect, test } from "bun:test";
import { HookSession } from "../support/agents/hooks";
import { Sandbox } from "../support/sandbox";
import { prompts, sessionsOf, statuses } from "../support/scenarios/team";
import { Fixture } from "./fixture";

const HISTORY = "--glob=refs/mendcode/[js]*";
const tips = (repo: Sandbox) => repo.git("for-each-ref", "refs/mendcode/journal", "refs/mendcode/sessions");
const withoutCommits = (value: unknown) => JSON.stringify(value).replace(/\b[0-9a-f]{40,64}\b/g, "");

/** What the sessions say, and each commit on their lines with its date and files. */
function contents(repo: Sandbox) {
  return sessionsOf(repo).map((id) => ({
    turns: withoutCommits(repo.json("export", id).turns),
    fingerprint: repo.json("replay", id, "--strict").fingerprint,
    line: repo.exec(["git", "log", "--format=%at %T %B", `mendcode/sessions/${id}`]).stdout,
  }));
}

test.each(["history", "local-state", "queue", "shared"])("gc --upgrade hides %s, and changes nothing in it", (name) => {
  using repo = new Fixture(name);
  const before = contents(repo);
  const commitsBefore = Number(repo.git("rev-list", "--count", HISTORY));
  repo.json("gc");
  expect(repo.git("log", "--since=2020-01-01", HISTORY)).not.toBe("");

  expect(repo.json("gc", "--upgrade")).toMatchObject({ upgraded: sessionsOf(repo), notUpgraded: [] });
  expect(repo.git("rev-list", "--since-as-filter=2020-01-01", HISTORY)).toBe("");
  expect(Number(repo.git("rev-list", "--count", HISTORY))).toBeLessThan(commitsBefore);
  const upgraded = tips(repo);
  expect([repo.json("gc", "--upgrade").upgraded, tips(repo)]).toEqual([[], upgraded]);
  repo.git("gc", "--quiet", "--prune=now");
  expect(contents(repo)).toEqual(before);
  expect([repo.fsck(), repo.json("doctor").problems]).toEqual(["", []]);
});

test("an upgraded turn keeps its steps and their marks", () => {
  using repo = new Fixture("history");
  repo.json("gc", "--upgrade");
  repo.json("redo");
  expect(repo.read("n.txt")).toBe("3\n");
  repo.json("undo", "--keep-unknown");
  const files = ["n.txt", "hand.txt", "theirs.txt", "whose.txt"].map((path) => repo.read(path));
  expect(files).toEqual(["0\n", "by hand\n", "theirs\n", "unknown\n"]);
});

test("a turn that is running during the upgrade goes on, and keeps its steps", () => {
  using repo = new Fixture("running-hooks", { alive: true });
  const { conversation, prompt, call } = repo.ids;
  expect(repo.json("gc", "--upgrade").upgraded).toHaveLength(1);
  repo.git("gc", "--quiet", "--prune=now");
  const agent = new HookSession(repo);
  const fields = { session_id: conversation, transcript_path: repo.logOf(conversation), prompt_id: prompt };
  agent.send("PostToolUse", { ...fields, tool_name: "Bash", tool_input: {}, tool_use_id: call });
  agent.send("Stop", fields);
  repo.json("undo", "--part", "2");
  expect(repo.state()).toEqual({ "n.txt": "file 644 2\n" });
});

test("an upgraded session syncs both ways with its format 1 copy", () => {
  using repo = new Fixture("shared");
  using other = new Sandbox();
  const { fork } = repo.ids;
  const remoteTips = () => repo.git(`--git-dir=${repo.base}/remote.git`, "for-each-ref");
  const remoteBefore = remoteTips();
  repo.json("gc", "--upgrade");
  const upgraded = tips(repo);
  const upToDate = Array(4).fill("up_to_date");
  expect(statuses(repo, "fetch")).toEqual(["deleted", ...upToDate]);
  expect(repo.json("push", "--all").sessions).toMatchObject(upToDate.map((status) => ({ status, notes: [] })));
  expect([tips(repo), remoteTips()]).toEqual([upgraded, remoteBefore]);

  other.git("clone", "--quiet", `file://${repo.base}/remote.git`, ".");
  other.json("fetch");
  other.turn("Theirs", "echo theirs > theirs.txt", "-s", fork);
  other.json("push", "origin", fork);
  expect(repo.json("fetch", "origin", fork).sessions).toMatchObject([{ id: fork, status: "updated", newTurns: 1 }]);
  repo.turn("Ours", "echo ours > ours.txt", "-s", fork);
  expect(repo.json("push", "origin", fork).sessions).toMatchObject([{ remoteId: fork, status: "updated" }]);
  other.json("fetch");
  for (const each of [repo, other]) {
    expect(prompts(each, fork)).toEqual(["One", "Further", "Theirs", "Ours"]);
    expect(each.json("doctor").problems).toEqual([]);
  }
});

test("push --replace upgrades the remote's copy", () => {
  using repo = new Fixture("shared");
  const journal = `refs/mendcode/journal/${repo.ids.fork}`;
  repo.json("gc", "--upgrade");
  repo.json("push", "origin", repo.ids.fork, "--replace", "--yes");
  expect(repo.git(`--git-dir=${repo.base}/remote.git`, "rev-parse", journal)).toBe(repo.git("rev-parse", journal));
});

test.each(["session", "fork"])("forks merge when only the %s has been upgraded", (name) => {
  using repo = new Fixture("shared");
  const { session, fork } = repo.ids;
  const kept = name === "session" ? fork : session;
  const old = repo.git("for-each-ref", "--format=update %(refname) %(objectname)", `refs/mendcode/*/${kept}`);
  repo.git("branch", "keeps-the-old-commits", `mendcode/journal/${kept}`);
  repo.json("gc", "--upgrade");
  repo.ok(["git", "update-ref", "--stdin"], { stdin: `${old}\n` });
  expect(repo.json("merge", fork, "--into", session).files).toMatchObject({ restored: ["further.txt"], removed: [] });
});
