import { expect, test } from "bun:test";
import { ClaudeLog, FORMATS, type Row } from "../../../support/agents/logs";
import { sandbox } from "../../../support/sandbox";
import { imported, prompts } from "../../../support/scenarios/importing";

const EDITABLE = { ".mendcode.yaml": "edit: { enabled: true }\n" };
const rewound = (turns: Row[]) => turns.map((turn) => turn.rewound ?? false);

/** The document's text with one replacement. */
const altered = (rows: Row[], from: string | RegExp, to: string) => JSON.stringify(rows[0]).replace(from, to);

test("a turn that was running is interrupted, and gets the rest of itself and its ending later", () => {
  using repo = sandbox();
  const log = new ClaudeLog().user("One").call("a", "sleep 9");
  const early = log.text;
  imported(repo, early);
  expect(repo.json("show")).toMatchObject({ outcome: "interrupted", items: [{}, { status: "interrupted" }] });
  expect(imported(repo, log.result("a", "Slept").reply("Done.").rows)).toMatchObject({ added: 0, state: "updated" });
  expect(repo.json("show")).toMatchObject({
    outcome: "completed",
    usage: { input: 200 },
    items: [{ text: "One" }, { text: "Slept", status: "completed" }, { text: "Done." }],
  });
  for (const again of [log.text, early]) expect(imported(repo, again).state).toBe("unchanged");
  expect(repo.json("export").turns[0].outcome).toBe("completed");
  expect(repo.run("replay", "--strict").exitCode).toBe(0);
  expect(repo.run("doctor").exitCode).toBe(0);
});

test("a message that opencode was still writing is completed, in its own rows too", () => {
  using repo = sandbox(EDITABLE);
  const whole = FORMATS.opencode(["One"]);
  imported(repo, altered(whole, ',"finish":"stop"', "").replace("Re: One", "Re:"));
  expect(imported(repo, whole).state).toBe("updated");
  expect(repo.json("show")).toMatchObject({ outcome: "completed", items: [{}, {}, { text: "Re: One" }] });
  // It refuses unless the agent's rows hold the whole reply.
  expect(repo.json("edit", "1", "2.2", "--delete").deleted).toBe(true);
});

test("the result of a call that edit has deleted does not come back", () => {
  using repo = sandbox(EDITABLE);
  const log = new ClaudeLog().user("One").call("a", "sleep 9");
  imported(repo, log.rows);
  repo.json("edit", "1", "2", "--delete");
  expect(imported(repo, log.rows).notes).toEqual([]);
  expect(imported(repo, log.result("a", "Slept").reply("Done.").turn("Two").rows)).toMatchObject({
    added: 1,
    notes: [expect.stringContaining("Turn 1 was edited here")],
  });
  expect(repo.json("show", "1").items).toHaveLength(1);
});

test.each([
  ["an export", FORMATS.mendcode, /\{"turnId":"t1".*?\]\},/],
  ["opencode", FORMATS.opencode, /\{"info":\{"id":"msg_1a".*(?=\{"info":\{"id":"msg_2a")/],
])("a turn that %s has dropped since is rewound, and an older copy rewinds nothing", (_, write, second) => {
  using repo = sandbox();
  imported(repo, write(["One", "Gone"]));
  expect(imported(repo, write(["One"])).state).toBe("unchanged");
  imported(repo, altered(write(["One", "Gone", "Two"]), second, ""));
  expect(prompts(repo)).toEqual(["One", "Gone", "Two"]);
  expect(rewound(repo.json("timeline").turns)).toEqual([false, true, false]);

  const copy = imported(repo, [repo.json("export")]);
  expect(rewound(repo.json("timeline", copy.id).turns)).toEqual([false, true, false]);
});

test("a fuller or edited copy of an export is pointed out, and not mixed into the first", () => {
  using repo = sandbox();
  const whole = FORMATS.mendcode(["One"]);
  const trimmed = altered(whole, /\{"itemId":"0-1".*?\},/, "");
  imported(repo, trimmed);
  expect(imported(repo, trimmed).notes).toEqual([]);
  for (const copy of [whole, trimmed.replace("Re: One", "Other")])
    expect(imported(repo, copy)).toMatchObject({ state: "unchanged", notes: [expect.stringContaining("differently")] });
  expect(repo.json("show").items).toMatchObject([{ text: "One" }, { text: "Re: One" }]);
});

test("a script of Codex's that was running gives way to its call, and the turn gets its ending and tokens", () => {
  using repo = sandbox();
  using atOnce = sandbox();
  const rows = FORMATS.codex(["One"]);
  const row = (type: string, payload: Row) => ({ type, payload });
  const command = { type: "CommandExecution", id: "exec-1", command: ["pwd"], status: "completed" };
  rows.splice(
    -1,
    0,
    row("response_item", { type: "custom_tool_call", call_id: "script", name: "exec", input: "run()" }),
    row("event_msg", { type: "item_completed", item: command }),
    row("response_item", { type: "custom_tool_call_output", call_id: "script", output: "/" }),
    row("token_usage_record", { usage: { input_tokens: 7 } }),
  );
  for (const end of [-4, -2, -1, rows.length, -4]) imported(repo, rows.slice(0, end));
  imported(atOnce, rows);
  const { outcome, usage, items } = atOnce.json("show");
  expect(items.at(-1).itemId).toBe("exec-1");
  expect(repo.json("show")).toMatchObject({ outcome, usage, items });
  expect(outcome).toBe("completed");
});

test("a slash command that was running keeps its prompt", () => {
  using repo = sandbox();
  const log = new ClaudeLog()
    .user("<command-name>/review</command-name>")
    .user("Text", { isMeta: true })
    .call("a", "ls");
  imported(repo, log.rows);
  imported(repo, log.result("a", "a.txt").reply("Done.").rows);
  expect(repo.json("show").items).toMatchObject([{ text: "/review" }, { text: "a.txt" }, { text: "Done." }]);
});

test("a turn that a damaged copy lacked is not added out of order", () => {
  using repo = sandbox();
  const lines = new ClaudeLog().turn("One").turn("Two").turn("Three").text.split("\n");
  imported(repo, lines.with(4, lines[4].slice(0, 50)).join("\n"));
  expect(imported(repo, lines.join("\n")).notes.join()).toContain("lacks 1 of this copy's earlier turns");
  expect(prompts(repo)).toEqual(["One", "Three"]);
});
