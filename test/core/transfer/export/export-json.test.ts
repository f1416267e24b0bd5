import { afterAll, describe, expect, test } from "bun:test";
import { SessionDocument } from "../../../../core/model/session-document";
import { HookSession } from "../../../support/agents/hooks";
import { BINARY, type Sandbox, sandbox } from "../../../support/sandbox";
import { call, exported, numbered, reply, talk, thought } from "../../../support/scenarios/export";

const documentOf = (repo: Sandbox, ...flags: string[]) => SessionDocument.parse(repo.json("export", ...flags));
const kinds = ({ turns }: SessionDocument) => turns.flatMap(({ items }) => items.map(({ kind }) => kind));

describe("a session with every kind of item", () => {
  const repo = sandbox({ "a.txt": "a\n" });
  afterAll(() => repo[Symbol.dispose]());
  const attachments = [{ name: "shot.png", mime: "image/png", bytes: 12 }];
  const output = numbered("line", 500);
  const items = [thought("Hm"), call("Bash", { command: "ls" }, output), { ...reply("Done \u009b é"), attachments }];
  talk(repo, "Change it", items, { "a.txt": "b\n" }, "--outcome", "failed");

  test("JSON is the default, and is complete", () => {
    const { stdout, stderr } = repo.run("export");
    const { session, turnId, at } = repo.json("show");

    expect(stderr).toBe("");
    expect(stdout).not.toContain("\u009b");
    expect(JSON.parse(stdout)).toMatchObject({
      format: "mendcode-session@1",
      sessionId: session,
      title: "Change it",
      directory: repo.root,
      exportedAt: expect.any(Number),
      truncated: false,
      turns: [
        {
          turnId,
          at,
          outcome: "failed",
          items: [{ kind: "user_message", text: "Change it", status: "completed" }, ...items],
          changes: [{ path: "a.txt", additions: 1, deletions: 1, diff: "@@ -1,1 +1,1 @@\n-a\n+b" }],
        },
      ],
    });
  });

  test.each([
    ["--no-reasoning", ["user_message", "tool", "agent_message"]],
    ["--no-tools", ["user_message", "reasoning", "agent_message"]],
  ])("%s leaves those items out, and says that it is truncated", (flag, left) => {
    const document = documentOf(repo, flag);
    expect(kinds(document)).toEqual(left);
    expect(document.truncated).toBe(true);
  });

  test.each([
    ["--no-metadata", ["directory", "agent", "usage", "output", "cacheRead", "cacheWrite", "commit", "branch"]],
    ["--no-timestamps", ["exportedAt", "createdAt", "at", "endedAt"]],
    ["--no-diffs", ["diff"]],
  ])("%s takes out just its fields", (flag, fields) => {
    const keys = (...flags: string[]) => new Set(exported(repo, "json", ...flags).match(/(?<=^ *")\w+(?=":)/gm));
    expect(keys().difference(keys(flag))).toEqual(new Set(fields));
    expect(kinds(documentOf(repo, flag))).toHaveLength(4);
  });

  test("--json wraps another format in one document", () => {
    const flags = ["--no-timestamps", "--format", "markdown"];
    expect(repo.json("export", ...flags)).toMatchObject({
      format: "markdown",
      text: repo.run("export", ...flags).stdout,
    });
  });

  test("jsonl is a recording that replays", () => {
    const file = `${repo.base}/report.jsonl`;
    expect(repo.run("export", "-o", file)).toMatchObject({ exitCode: 0, stderr: "" });
    expect(repo.json("replay", file)).toMatchObject({ deterministic: true, liveMatch: "yes" });
  });

  test.each([
    ["--format pdf", "--format is one of"],
    ["--format jsonl --sanitize", "does not take --sanitize"],
    ["-o out.jsonl --no-tools", "does not take --no-tools"],
    ["--force", "--force goes with -o"],
    ["--copy -o out", "cannot be used together"],
    ["one -s two", "only once"],
  ])("export %s is wrong usage", (words, message) => {
    const result = repo.run("export", ...words.split(" "));
    expect(result).toEqual({ exitCode: 2, stdout: "", stderr: expect.stringContaining(message) });
  });
});

test("an export holds the live turns of the named session, and none that is undone or running", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const prompts = (...flags: string[]) => documentOf(repo, ...flags).turns.map(({ items }) => items[0]?.text);
  repo.turn("First", { "a.txt": "1\n" });
  repo.turn("Undone", { "a.txt": "2\n" });
  repo.json("undo");
  repo.turn("Third", { "a.txt": "3\n" });
  repo.json("turn", "begin", "-m", "Running", "--new");

  expect(prompts("First")).toEqual(["First", "Third"]);
  expect(prompts()).toEqual([]);
  expect(repo.run("export").stderr).toContain("turn 1 is still running");
  expect(repo.refusal("export", "No such").code).toBe("not_found");
});

test("what was cut when it was recorded is flagged", () => {
  using repo = sandbox({ ".mendcode.yaml": "limits:\n  toolText: 200\n" });
  talk(repo, "Print", [call("Bash", {}, numbered("line", 100))]);
  expect(documentOf(repo)).toMatchObject({ truncated: true, turns: [{ items: [{}, { truncated: true }] }] });
});

test("every format still holds the conversation after the agent has deleted its log", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("Count to it");
  agent.shell("expr 6000 + 789 | tee a.txt");
  agent.stop("It is counted.");
  repo.write({ [agent.log]: null });

  for (const format of ["json", "markdown", "html", "jsonl"]) {
    const text = exported(repo, format, ...(format === "jsonl" ? [] : ["--no-diffs"]));
    for (const said of ["Count to it", "expr 6000 + 789", "6789", "It is counted."]) expect(text).toContain(said);
  }
});

test("a turn that was partly undone has the diff of the part that stays", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("Write two");
  agent.write({ "kept.txt": "1\n", "undone.txt": "2\n" });
  agent.stop();
  repo.json("undo", "--part", "2");

  expect(documentOf(repo).turns).toMatchObject([{ part: 2, changes: [{ path: "kept.txt" }] }]);
});

test("a damaged snapshot costs a turn its diff, with a warning, and not its conversation", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  talk(repo, "Change it", [reply("Changed.")], { "a.txt": "lost\n" });
  const blob = repo.git("hash-object", "a.txt");
  repo.write({ [`.git/objects/${blob.slice(0, 2)}/${blob.slice(2)}`]: null });

  const { stdout, stderr, exitCode } = repo.run("export");
  expect(JSON.parse(stdout)).toMatchObject({ truncated: true, turns: [{ items: [{}, { text: "Changed." }] }] });
  expect([exitCode, stderr]).toEqual([0, expect.stringContaining("the files of turn 1 cannot be read")]);
});

test("a reader that stops early is no failure", () => {
  using repo = sandbox();
  talk(repo, "Talk", [reply("word ".repeat(100_000))]);
  const result = repo.exec(["sh", "-c", '("$0" export; echo $? >&2) | head -c 1', BINARY]);
  expect(result).toMatchObject({ stdout: "{", stderr: "0\n" });
});
