import { expect, test } from "bun:test";
import { idIfMade, withQueuedMessages } from "../../../core/agents/claude/queue";
import { HookSession } from "../../support/agents/hooks";
import { ClaudeLog, type Row } from "../../support/agents/logs";
import { type Sandbox, sandbox } from "../../support/sandbox";
import { imported } from "../../support/scenarios/importing";

const operation = (name: string, content?: string, reason?: string) => ({
  type: "queue-operation",
  operation: name,
  content,
  reason,
});

/** Each step is a row: its kind, and after colons its text and a reason. */
function logOf(steps: string): ClaudeLog {
  const log = new ClaudeLog("00000000-0000-4000-8000-00000000abcd");
  let calls = 0;
  for (const step of steps.split(", ")) {
    const [kind = "", text, reason] = step.split(":");
    if (kind === "prompt") log.user(text);
    else if (kind === "reply") log.reply(text ?? "Done");
    else if (kind === "call") log.call(`c${++calls}`, "make");
    else if (kind === "result") log.result(`c${calls}`, "built");
    else if (kind === "logged") log.add("attachment", { attachment: { type: "queued_command", prompt: text } });
    else if (kind === "context") log.add("attachment", { attachment: { type: "environment" } });
    else log.rows.push(operation(kind, text, reason));
  }
  return log;
}

test.each([
  ["is kept", "call, enqueue:A, result, remove, reply", ["A"]],
  ["keeps its order", "call, enqueue:A, enqueue:B, result, remove, remove, reply", ["A", "B"]],
  ["may be typed twice", "call, enqueue:A, enqueue:A, result, remove, remove, reply", ["A", "A"]],
  ["is the one that the row names", "call, enqueue:A, enqueue:B, result, remove:B, reply", ["B"]],
  ["may have been typed before the reading began", "call, result, remove:A:absorbed_mid_turn, reply", ["A"]],
  ["is kept where the log ends", "call, enqueue:A, result, remove", ["A"]],
  ["waits for its row in a log with attachments", "context, call, enqueue:A, result, remove", []],
  ["has its row after the queue's", "call, enqueue:A, result, remove, logged:A, reply", []],
  ["has its row before the queue's", "call, enqueue:A, result, logged:A, remove, reply", []],
  ["has its row in other words", "call, enqueue:[Pasted], result, remove, logged:A, reply", []],
  ["has its row after a call that was logged late", "enqueue:A, remove, call, result, logged:A, reply", []],
  ["still waits", "call, enqueue:A, result, reply", []],
  ["is taken back", "call, enqueue:A, popAll:A, enqueue:B, result, remove, reply", ["B"]],
  ["is taken back alone", "call, enqueue:A, enqueue:B, popOne, result, remove, remove, reply", ["A"]],
  ["is removed for another reason", "call, enqueue:A, result, remove:A:pulled_back, reply", []],
  ["becomes a prompt", "enqueue:A, enqueue:B, reply, dequeue, prompt:A, call, result, remove, reply", ["B"]],
  ["is removed and then a prompt", "enqueue:A, reply, remove, prompt:A, reply", []],
  ["is lost in a crash", "enqueue:A, prompt:Again, call, enqueue:B, result, remove, reply", ["B"]],
  ["is lost before a queued prompt", "enqueue:A, enqueue:P, dequeue, prompt:P, call, enqueue:B, remove, reply", ["B"]],
  ["is a task's", "call, enqueue:<task-notification>, enqueue:A, result, remove, remove, reply", ["A"]],
  ["is our command", "call, enqueue:mend undo, result, remove, reply", []],
])("rows are made as needed for a message that %s", (_, steps, expected) => {
  const { rows } = logOf(`prompt:Start, ${steps}`);
  const read = Array.from(withQueuedMessages(rows.map((value) => ({ value }))), ({ value }) => value);
  const made = read.filter(idIfMade);
  expect(made.map(({ attachment }) => (attachment as Row).prompt)).toEqual(expected);
  expect(new Set(made.map(idIfMade)).size).toBe(expected.length);
  expect(read.filter((row) => !idIfMade(row))).toEqual(rows);
});

const kinds = (repo: Sandbox, turn: string) =>
  repo.json("show", turn).items.map(({ kind, text }: Row) => (kind === "tool" ? kind : text));

/** The rows of the conversation that `resume` writes, by what they say. */
function resumed(repo: Sandbox): string[] {
  const { nativeId } = repo.json("resume");
  const lines = repo.sh(`cat "$HOME"/.claude/projects/*/${nativeId}.jsonl`).trim().split("\n");
  return lines.map((line) => {
    const { message, attachment } = JSON.parse(line);
    const content = attachment?.prompt ?? message.content;
    return typeof content === "string" ? content : (content[0].text ?? content[0].type);
  });
}

const RUNNING = "prompt:Start, call, enqueue:A, remove, result, call";
const ENDED = `${RUNNING}, enqueue:B, result, remove, reply, prompt:Next, reply`;

test("an import puts each message after the result that it waited for, once, however often the log is read", () => {
  using repo = sandbox();
  imported(repo, logOf(RUNNING).rows);
  expect(imported(repo, logOf(ENDED).rows)).toMatchObject({ turns: 2, added: 1 });
  expect(imported(repo, logOf(ENDED).rows).state).toBe("unchanged");
  expect(kinds(repo, "1")).toEqual(["Start", "tool", "A", "tool", "B", "Done"]);
  const call = ["tool_use", "tool_result"];
  expect(resumed(repo)).toEqual(["Start", ...call, "A", ...call, "B", "Done", "Next", "Done"]);
});

test("a turn that was imported without its queued messages keeps its rows, and gains only what is new", () => {
  using repo = sandbox();
  // What a release that ignored the queue's rows has stored.
  imported(
    repo,
    logOf(RUNNING).rows.filter(({ type }) => type !== "queue-operation"),
  );
  expect(imported(repo, logOf(RUNNING).rows).state).toBe("unchanged");
  imported(repo, logOf(ENDED).rows);
  expect(imported(repo, logOf(ENDED).rows).state).toBe("unchanged");
  expect(kinds(repo, "1")).toEqual(["Start", "tool", "tool", "B", "Done"]);
  const call = ["tool_use", "tool_result"];
  expect(resumed(repo)).toEqual(["Start", ...call, ...call, "B", "Done", "Next", "Done"]);
});

test("live recording keeps such a message too", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt("Start");
  const end = agent.startCall("Bash", { command: "make" });
  agent.note(operation("enqueue", "Keep it small"));
  end("built");
  agent.note(operation("remove"));
  agent.stop();
  agent.send("SessionEnd");
  expect(kinds(repo, "1")).toEqual(["Start", "tool", "Keep it small", "Done."]);
});
