import { expect, test } from "bun:test";
import { conversationOf } from "../../../core/model/conversation";
import { locked, openWorkspace } from "../../../core/record/lock";
import { RunningTurns } from "../../../core/record/running-turns";
import { beginTurn, endTurn, startSession } from "../../../core/record/turns";
import { Journal } from "../../../core/store/journal";
import type { Host } from "../../../core/store/workspace";
import { lockPacks } from "../../../git/maintenance/packing";
import { HookSession } from "../../support/agents/hooks";
import { begun, ended } from "../../support/samples/events";
import { BINARY, type Sandbox, sandbox } from "../../support/sandbox";
import { lacksStrace, spawn, strace, traceOf } from "../../support/system/strace";

function workspaceOf({ root, env }: Sandbox) {
  const host: Host = { cwd: root, env, now: Date.now, uuid: () => crypto.randomUUID() };
  return openWorkspace(host);
}

test("an event writes as many objects at turn 350 as at turn 50, and under twice the bytes", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const commit = repo.git("rev-parse", "HEAD");
  const workspace = await workspaceOf(repo);
  const journal = startSession(workspace);
  const costOfTurn = (wanted: number) => {
    let before = journal.tip;
    for (let number = journal.state.nextNumber; number <= wanted; number++) {
      journal.append(begun(number, { base: commit }));
      before = journal.tip;
      journal.append({ ...ended(number), span: { ...ended(number).span, base: commit, commit } });
    }
    locked(workspace, (writer) => journal.commit(writer));
    const listing = `git rev-list --objects --no-object-names ${journal.tip} ^${before}`;
    const sizes = repo.sh(`${listing} | git cat-file --batch-check='%(objectsize)'`).trim().split("\n");
    return { objects: sizes.length, bytes: sizes.reduce((sum, size) => sum + Number(size), 0) };
  };

  const [early, late] = [costOfTurn(50), costOfTurn(350)];
  expect(late.objects).toBe(early.objects);
  expect(late.bytes).toBeLessThan(early.bytes * 2);
  const reopened = Journal.open(journal.repository, journal.id);
  const numbers = [1, 99, 100, 101, 300, 350];
  expect(numbers.map((number) => reopened?.turn(number)?.number)).toEqual(numbers);
  expect(reopened?.turn(351)).toBeUndefined();
});

test("of two writers that read the same journal, the second cannot commit", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const { session } = repo.turn("First", { "a.txt": "two\n" });
  const workspace = await workspaceOf(repo);
  const late = Journal.open(workspace.repository, session);
  repo.json("label", "first");
  late?.append({ type: "labelled", at: 1, number: 1, label: "second" });
  expect(() => locked(workspace, (writer) => late?.commit(writer))).toThrow(`refs/mendcode/journal/${session}`);
  expect(repo.json("timeline").turns[0].label).toBe("first");
});

test("the lock cannot be used once it is released", async () => {
  using repo = sandbox({ "a.txt": "one\n" });
  const writer = locked(await workspaceOf(repo), (writer) => writer);
  expect(() => startSession(writer).commit(writer)).toThrow("after its release");
  expect(repo.git("for-each-ref", "refs/mendcode")).toBe("");
});

test.skipIf(lacksStrace)("500 old sessions add no work to a hook", async () => {
  const callsAfter = async (sessions: number) => {
    using repo = sandbox({ "a.txt": "one\n" });
    const workspace = await workspaceOf(repo);
    for (let made = 0; made < sessions; made++) {
      locked(workspace, (writer) => {
        const runningTurns = new RunningTurns(writer);
        const journal = startSession(writer);
        beginTurn(runningTurns, journal, { prompt: "Old", agent: "test", activity: { watch: "ends", open: [] } });
        endTurn(runningTurns, journal, { outcome: "completed", conversation: conversationOf() });
        journal.commit(writer);
      });
    }
    // A hook lists one of these to see whether packing is due. With few objects it would exist only by chance.
    repo.sh("cd .git/objects; mkdir -p $(printf '%02x ' $(seq 0 255))");
    // Otherwise the first hook starts a packing, and the later ones' tries for the lock would be counted.
    using _packs = lockPacks(workspace.repository);
    const agent = new HookSession(repo);
    let calls = 0;
    for (const event of ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"]) {
      const stdin = agent.payload(event, { prompt: "New", tool_name: "Bash", tool_input: {}, tool_use_id: "call" });
      await spawn(repo, [...strace(repo, [], "/^(open|getdents)"), BINARY, "hook", "claude"], { stdin });
      calls += traceOf(repo).filter((line) => line.includes(repo.root)).length;
    }
    expect(repo.json("sessions").sessions).toHaveLength(sessions + 1);
    expect(repo.json("timeline").turns).toMatchObject([{ preview: "New", outcome: "completed" }]);
    return calls;
  };
  const few = await callsAfter(2);
  expect(few).toBeGreaterThan(20);
  // The stat cache rereads a file or not according to its age.
  expect(await callsAfter(500)).toBeLessThanOrEqual(few + 10);
});
