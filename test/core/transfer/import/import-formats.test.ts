import { expect, test } from "bun:test";
import { ClaudeLog, FORMATS, type Row, START } from "../../../support/agents/logs";
import { sandbox } from "../../../support/sandbox";
import { imported, prompts } from "../../../support/scenarios/importing";
import { allObjects, fakeToken, spoken } from "../../../support/scenarios/recording";

test.each(Object.entries(FORMATS))("%s is recognised, redacted, and later gains only its new turns", (_, write) => {
  using repo = sandbox();
  const first = `Use ${fakeToken()}`;
  const { id, ...session } = imported(repo, write([first, "Two"]));
  expect(session).toMatchObject({ turns: 2, added: 2, state: "created" });
  const { at, outcome, items } = repo.json("show", "1");
  expect(at - START).toBeWithin(0, 5000);
  expect(outcome).toBe("completed");
  expect(items).toMatchObject([
    { kind: "user_message", text: "Use ‹secret:1›" },
    { kind: "tool", text: "a.txt", status: "completed" },
    { kind: "agent_message", text: "Re: Use ‹secret:1›" },
  ]);

  expect(imported(repo, write([first, "Two"]))).toMatchObject({ id, turns: 2, added: 0, state: "unchanged" });
  expect(imported(repo, write([first, "Two", "Three"]))).toMatchObject({ id, turns: 3, added: 1 });
  expect(prompts(repo)).toEqual(["Use ‹secret:1›", "Two", "Three"]);
  expect(allObjects(repo)).not.toContain(fakeToken());
  expect(repo.fsck()).toBe("");
});

test("Claude Code's notes, echoes, sub-agents and repeated rows are no prompts, but a command that it answers is", () => {
  using repo = sandbox();
  const log = new ClaudeLog()
    .user("Caveat: these rows are local", { isMeta: true })
    .user("<command-name>/clear</command-name>")
    .user("<local-command-stdout></local-command-stdout>")
    .turn("One")
    .user("A sub-agent's task", { isSidechain: true })
    .user("<bash-input>pwd</bash-input>")
    .user("<command-name>/review</command-name>\n<command-args>a.txt</command-args>")
    .user("The text of the command", { isMeta: true })
    .reply("Reviewed.");
  const { skipped } = imported(repo, [...log.rows, ...log.rows.slice(3, 5)]);
  expect(skipped).toMatchObject({ rows: 1, duplicateRows: 2 });
  expect(spoken(repo, "1")).toEqual(["user_message: One", "tool: Bash", "agent_message: Re: One", "user_message: pwd"]);
  expect(spoken(repo, "2")).toEqual(["user_message: /review a.txt", "agent_message: Reviewed."]);
});

test("parallel calls and a compaction stay in their turn, and a rewound turn is left out", () => {
  using repo = sandbox();
  const log = new ClaudeLog().user("One").call("a", "ls", "msg");
  const firstCall = log.parent;
  log.call("b", "pwd", "msg").result("b", "/").result("a", "a.txt", { parentUuid: firstCall });
  log.add("system", { subtype: "compact_boundary", parentUuid: null, logicalParentUuid: log.parent });
  const afterOne = log.user("Summary", { isCompactSummary: true }).reply("Done.").parent;
  const { id } = imported(repo, log.turn("Dead end").rows);
  log.parent = afterOne;
  log.turn("Two");

  expect(imported(repo, log.rows)).toMatchObject({ id, added: 1, skipped: { abandonedTurns: 1 } });
  const { turns } = repo.json("timeline");
  expect(turns.map(({ rewound }: Row) => rewound ?? false)).toEqual([false, true, false]);
  expect(turns[0].usage.input).toBe(200);
  expect(repo.json("show", "1").items.slice(1, 3)).toMatchObject([{ text: "a.txt" }, { text: "/" }]);

  using other = sandbox();
  imported(other, log.rows);
  expect(prompts(other)).toEqual(["One", "Two"]);
});

const rollback = { type: "event_msg", payload: { type: "thread_rolled_back", num_turns: 1 } };
const after = (rows: Row[], count: number, row: Row) => rows.toSpliced(rows.length - count, 0, row);
const THREE = ["One", "Gone", "Two"];

test.each([
  ["pi", FORMATS.pi(THREE).map((row) => (row.id === "e8" ? { ...row, parentId: "e3" } : row))],
  ["Codex", after(FORMATS.olderCodex(THREE), 9, rollback)],
  ["Gemini CLI", after(FORMATS.gemini(THREE), 3, { $rewindTo: "u1" })],
  [
    "opencode",
    [{ ...FORMATS.opencode(["One", "Two", "Gone"])[0], info: { id: "s", revert: { messageID: "msg_2a" } } }],
  ],
])("a turn that the user went back on in %s is counted, not imported", (_, rows) => {
  using repo = sandbox();
  expect(imported(repo, rows).skipped.abandonedTurns).toBe(1);
  expect(prompts(repo)).toEqual(["One", "Two"]);
});

test("an older Codex log gives the typed prompt, its image, failed calls, and usage counted once", () => {
  using repo = sandbox();
  const rows = FORMATS.olderCodex(["One"]);
  const text = (text: string) => ({ type: "input_text", text });
  const image = (image_url: string) => ({ type: "input_image", image_url });
  const content = [
    ...[text("<image name=[Image #1]>"), image("data:image/png;base64,AAAA"), text("</image>")],
    ...[image("https://example.com/a.png"), text("# Context from my IDE\n\n## My request for Codex:\nFix it\n")],
  ];
  Object.assign(rows[2]?.payload ?? {}, { content });
  Object.assign(rows[7]?.payload ?? {}, { output: '{"output":"No.","metadata":{"exit_code":2}}' });
  const search = { type: "response_item", payload: { type: "web_search_call", action: { query: "how" } } };
  expect(imported(repo, rows.toSpliced(8, 0, search)).skipped.attachments).toBe(1);
  expect(repo.json("show")).toMatchObject({
    model: "model-1",
    usage: { input: 100, output: 20 },
    items: [
      { text: "Fix it", attachments: [{ mime: "image/png", bytes: 3 }] },
      { text: "No.", status: "failed", tool: { name: "Bash", input: { command: "ls" } } },
      { tool: { name: "web_search" } },
      { text: "Re: One" },
    ],
  });
});

test("a turn too long for one commit reads as one turn", () => {
  using repo = sandbox();
  const log = new ClaudeLog().user("One");
  for (const id of ["a", "b", "c"]) log.call(id, "cat").result(id, `${id} `.repeat(1_100_000));
  imported(repo, log.reply("Done.").rows);
  expect(repo.git("log", "--all", "--format=%s")).toContain("More of turn 1");
  expect(repo.json("show")).toMatchObject({
    outcome: "completed",
    usage: { input: 400 },
    items: [{ text: "One" }, ...Array(3).fill({ status: "completed", truncated: true }), { text: "Done." }],
  });
  expect(repo.run("doctor").exitCode).toBe(0);
});

test("our own export comes back under fresh ids, with its times, labels and secrets' numbers", () => {
  using repo = sandbox();
  const { session } = repo.turn(`Use ${fakeToken()}`, "echo done");
  repo.json("label", "First");
  const exported = repo.json("export");
  const [turn] = exported.turns;
  const items = [
    { itemId: "x", kind: "plan", text: fakeToken("xY9"), status: "running", extra: 1, tool: null },
    { itemId: "y", kind: "user_message", text: "Look", attachments: [{ name: "a.png", mime: "image/png", bytes: 1 }] },
  ];
  const running = { turnId: "t", outcome: "running", items };
  const { id, origin, skipped } = imported(repo, [{ ...exported, turns: [turn, running] }]);

  expect(id).not.toBe(session);
  expect(origin).toEqual({ format: "mendcode", id: session, directory: repo.root });
  expect(skipped.attachments).toBe(1);
  const [copy, second] = repo.json("export", id).turns;
  expect(copy).toMatchObject({ at: turn.at, label: "First", items: turn.items });
  expect(copy.turnId).not.toBe(turn.turnId);
  expect(second.outcome).toBe("interrupted");
  expect(second.items[0]).toMatchObject({ kind: "plan", text: "‹secret:2›", status: "interrupted" });
});

test("a sanitized export is a session of its own, and turns that share an id are both kept", () => {
  using repo = sandbox();
  const [document] = FORMATS.mendcode(["One", "Two"]);
  const sanitized = imported(repo, [{ ...document, sanitized: true }]);
  const whole = imported(repo, JSON.stringify(document).replace('"t1"', '"t0"'));
  expect(whole.id).not.toBe(sanitized.id);
  expect(prompts(repo, whole.id)).toEqual(["One", "Two"]);
});

test("another tool's document keeps its calls' inputs and items that share an id, and says what it lacks", () => {
  using repo = sandbox();
  const call = (text: string, tool: Row) => ({ itemId: "same", kind: "tool", text, status: "completed", tool });
  const items = [call("a", { name: "ls", args: ["-l"] }), call("b", { name: "cat", arguments: { path: "x" } })];
  const turns = [{ turnId: "t", at: START, outcome: "completed", items }];
  const { notes } = imported(repo, [{ format: "mendcode-session@1", sessionId: "s", truncated: true, turns }]);
  expect(notes).toEqual([expect.stringContaining("truncated")]);
  expect(repo.json("export").turns[0].items).toMatchObject([
    { itemId: "same", tool: { input: ["-l"] } },
    { itemId: "same:2", tool: { input: { path: "x" } } },
  ]);
});

test.each([
  ["Gemini CLI", FORMATS.gemini, { id: "x", type: "future", content: "Hello" }],
  ["pi", FORMATS.pi, { type: "message", id: "x", message: { role: "future", content: "Hello" } }],
])("a message of a kind that %s has added since is counted", (_, write, row) => {
  using repo = sandbox();
  const { rows } = imported(repo, write(["One"])).skipped;
  expect(imported(repo, [...write(["One"]), row]).skipped.rows).toBe(rows + 1);
});
