import { afterAll, expect, test } from "bun:test";
import { trimTurn } from "../../../../core/transfer/export/trim";
import { sandbox } from "../../../support/sandbox";
import { call, exported, reply, talk } from "../../../support/scenarios/export";

const repo = sandbox({ "a.txt": "a\n" });
afterAll(() => repo[Symbol.dispose]());
const calls = [
  call("Bash", { command: "the-input" }, "the-output"),
  call("Grep", { pattern: "the-input" }, "", "failed"),
];
talk(repo, "Change it", [...calls, reply("Done.")], { "a.txt": "b\n" });

test.each(["json", "markdown", "html"])("--tool-names keeps only calls' names and statuses in %s", (format) => {
  const text = exported(repo, format, "--tool-names");
  expect(text).toMatch(/Bash[\s\S]*Grep[\s\S]*Done\./);
  expect(text).toMatch(/Grep[\s\S]{0,200}failed|failed[\s\S]{0,60}Grep/);
  expect(text).not.toMatch(/the-input|the-output/);
});

test("--tool-names also takes out what a sub-agent was asked and answered", () => {
  const subAgent = { call: "c", state: "done", result: "hidden" };
  const items = [
    { ...call("Task", { prompt: "hidden" }, "hidden"), subAgent },
    { kind: "notice", text: "hidden", subAgent },
  ];
  const subAgents = [{ id: "s", call: "c", items: [reply("hidden"), call("Read", "hidden", "hidden")] }];
  const trimmed = trimTurn({ items, subAgents }, { toolText: true });
  expect(JSON.stringify(trimmed)).not.toContain("hidden");
  expect(trimmed).toMatchObject({ truncated: true, subAgents: [{ items: [{ tool: { name: "Read" } }] }] });
});

test("--compat has the shared fields and no others, and can be imported again", () => {
  const { session, turnId, at } = repo.json("show");
  const itemId = expect.any(String);
  repo.json("export", "--compat", "-o", "../shared.json");
  expect(JSON.parse(repo.read("../shared.json"))).toEqual({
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
        outcome: "completed",
        items: [
          { itemId, kind: "user_message", text: "Change it", status: "ok" },
          { itemId, kind: "tool", text: "the-output", status: "ok", tool: "Bash" },
          { itemId, kind: "tool", text: "", status: "failed", tool: "Grep" },
          { itemId, kind: "agent_message", text: "Done.", status: "ok" },
        ],
      },
    ],
  });
  using other = sandbox();
  other.json("import", `${repo.base}/shared.json`);
  const { items } = other.json("show", "-s", other.json("sessions").sessions[0].id);
  expect(items.map(({ status }) => status)).toEqual(["completed", "completed", "failed", "completed"]);
});

test.each([
  "--compat --format html",
  "--compat --no-timestamps",
  "--tool-names --no-tools",
  "--tool-names --format jsonl",
])("export %s is refused", (flags) => {
  expect(repo.run("export", ...flags.split(" "))).toMatchObject({ exitCode: 2, stdout: "" });
});
