import { expect, test } from "bun:test";
import { questionIn } from "../../../core/agents/claude/waits";
import { waitIn as codexWait } from "../../../core/agents/codex/waits";
import { waitIn as geminiWait } from "../../../core/agents/gemini/waits";
import { signalledWait } from "../../../core/agents/shared/waits";

/** Such as "make", "make?" if it may have been answered, or "-" for no wait. */
const told = ({ wait }) => (wait ? `${wait.subject ?? wait.kind}${wait.mayBeAnswered ? "?" : ""}` : "-");
const asks = (subject: string, since: number, tool?: string) => ({ kind: "permission" as const, tool, subject, since });

const use = (id: string, name: string, input = {}) => ({
  message: { content: [{ type: "tool_use", id, name, input }] },
});
const result = (id: string) => ({ message: { content: [{ type: "tool_result", tool_use_id: id }] } });
const read = (id: string) => use(id, "Read", { file_path: `/${id}` });

test.each([
  ["one reading call", [read("a"), result("a"), read("b")], "permission prompt", { tool: "Read", subject: "/b" }],
  ["one of two reading calls", [read("a"), read("b")], "permission prompt", {}],
  ["a started call", [read("a"), { type: "call-started", toolUseId: "a" }], "sandbox request", {}],
  ["a plan", [use("a", "ExitPlanMode")], "permission prompt", { kind: "plan" }],
  ["an MCP server's question", [use("a", "mcp__x__y")], "input needed", { kind: "answer" }],
])("Claude Code asks about %s", (_, rows, waitingFor, expected) => {
  const status = { status: "waiting", statusUpdatedAt: 1, waitingFor };
  expect(questionIn(rows, status, undefined)).toEqual({ kind: "permission", ...expected });
});

const bash = (id: string, announcedAt = 100) => ({ id, tool: "Bash", isCommand: true, announcedAt });
const ended = (id: string, command: string, status = "completed") => ({
  payload: { type: "item_completed", completed_at_ms: 900, item: { id, status, command: ["sh", "-c", command] } },
});
const [make, lint] = [asks("make", 200, "Bash"), asks("lint", 210, "Bash")];

test.each([
  ["no process", [], [make], [bash("a")], [], "make"],
  ["its process, at once", [], [make], [bash("a")], [250], "-"],
  ["processes that cannot be seen", [], [make], [bash("a")], undefined, "make?"],
  ["a free command that started before the question", [], [make], [bash("a"), bash("b")], [150], "make"],
  ["a free command that started just after it", [], [make], [bash("a"), bash("b")], [250], "make"],
  ["both commands, at once", [], [make], [bash("a"), bash("b")], [250, 300], "-"],
  ["a late process, beside a command that is over", [], [make], [bash("a"), bash("b")], [5000], "-"],
  ["one process for two questions", [], [make, lint], [bash("a"), bash("b")], [250], "lint"],
  ["a refusal, beside a free command", [ended("a", "make", "declined")], [make], [bash("a"), bash("b")], [150], "-"],
  ["only a later call", [], [make], [bash("b", 300)], [], "-"],
  ["an MCP tool", [], [asks("x", 200, "mcp")], [{ id: "a", tool: "mcp", announcedAt: 100 }], [], "x?"],
])("Codex, with %s", (_, rows, questions, calls, starts, expected) => {
  expect(told(codexWait(rows, { questions, calls }, starts))).toBe(expected);
});

const reply = (at: number, status: string, ...names: string[]) => ({
  id: "reply",
  type: "gemini",
  timestamp: new Date(at).toISOString(),
  toolCalls: names.map((name) => ({ id: name, name, status })),
});
const shell = reply(50, "scheduled", "run_shell_command");
const child = (environment: string, ...argv: string[]) => [{ bornBy: 300, environment, argv }];
const choose = { kind: "answer" as const, since: 200 };

test.each([
  ["no process", shell, make, [bash("a")], [], "make"],
  ["a process of the user's own hook", shell, make, [bash("a")], child("", "afplay"), "make"],
  ["a shell", shell, make, [bash("a")], child("GEMINI_CLI=1", "bash"), "-"],
  ["our hook after the call", shell, make, [bash("a")], child("", "mendcode", "hook"), "-"],
  ["the call's end", shell, make, [], [], "-"],
  ["processes that cannot be seen", shell, make, [bash("a")], undefined, "make?"],
  ["a logged refusal", reply(50, "cancelled", "run_shell_command"), make, [bash("a")], [], "-"],
  ["a later reply", reply(400, "scheduled", "ask_user"), choose, [], [], "-"],
  ["a question", reply(50, "scheduled", "ask_user"), choose, [], [], "answer"],
  ["a question beside another call", reply(50, "scheduled", "ask_user", "glob"), choose, [], [], "answer?"],
  ["a fetch", reply(50, "scheduled", "web_fetch"), asks("url", 200), [], [], "url?"],
  ["an edit that is over", reply(50, "scheduled", "replace", "glob"), asks("a.txt", 200), [], [], "-"],
])("Gemini CLI, with %s", (_, newest, question, calls, started, expected) => {
  expect(told(geminiWait(newest, { questions: [question], calls }, started))).toBe(expected);
});

const held = [{ ...bash("a"), phase: "waiting" as const }];

test.each([
  ["two questions, of which the first is answered", [{ ...make, answeredAt: 300 }, lint], [], "lint"],
  ["an answer, before the call's start is signalled", [{ ...make, answeredAt: 300 }], held, "-"],
  ["an earlier release's extension", [], held, "permission"],
])("an agent that signals answers, with %s", (_, questions, calls, expected) => {
  expect(told(signalledWait({ questions, calls }))).toBe(expected);
});
