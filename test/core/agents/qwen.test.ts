import { describe, expect, test } from "bun:test";
import { appendFileSync } from "node:fs";
import { resultText } from "../../../cli/render/agent-text";
import { readLog } from "../../../core/agents/qwen/log";
import { reader } from "../../../core/agents/qwen/reader";
import { logPath, whyHooksAreOff } from "../../../core/agents/qwen/settings";
import { parseSignal } from "../../../core/agents/qwen/signals";
import { waitIn } from "../../../core/agents/qwen/waits";
import { readRows } from "../../../core/agents/shared/reader/conversation";
import { rowsToResume } from "../../../core/agents/shared/reader/resuming";
import { START } from "../../support/agents/logs";
import { QwenLog } from "../../support/agents/samples/qwen";
import { BINARY, sandbox } from "../../support/sandbox";
import { imported, prompts } from "../../support/scenarios/importing";
import { spoken } from "../../support/scenarios/recording";

const done = () => new QwenLog().turn("One");
const asked = () => done().user("Two");
const calling = () => asked().call("c", "make");
const BRIEFING = "<qwen:user-prompt-submit-context>\nTurn 2 was undone\n</qwen:user-prompt-submit-context>";

describe("signals", () => {
  function signalAfter(log: QwenLog, hook_event_name: string, fields: object) {
    using repo = sandbox({});
    const transcript_path = `${repo.home}/.qwen/projects/-project/chats/${log.id}.jsonl`;
    repo.write({ [transcript_path]: log.text() });
    const common = { session_id: log.id, cwd: repo.root, transcript_path, prompt_id: log.promptId };
    const timestamp = new Date(START + 3600_000).toISOString();
    const payload = JSON.stringify({ hook_event_name, timestamp, ...common, ...fields }).replaceAll("~", repo.home);
    return parseSignal(JSON.parse(payload), {});
  }

  const next = { prompt_id: `${done().id}########9` };
  const FILES = "\n--- Content from referenced files ---\nContent from a.txt:\nhello\n--- End of content ---";

  test.each([
    ["typed", done(), { prompt: "Go", submitted_prompt: "Go", ...next }, "Go"],
    ["with a mentioned file", done(), { prompt: `See @a.txt${FILES}`, submitted_prompt: "x" }, "See @a.txt"],
    ["after a reminder", done(), { prompt: "<system-reminder>\nx\n</system-reminder>\n\nGo", ...next }, "Go"],
    ["recalled after Esc in a call", calling(), { prompt: "Go", ...next }, "Go"],
    ["recalled, under an id that has been used", done(), { prompt: "Go" }, "Go"],
    ["that only carries results", calling(), { prompt: "" }, undefined],
    ["typed during the turn", calling().result("c", "ok"), { prompt: "Also this" }, undefined],
    ["typed during a call that is not logged yet", asked().event("api_response"), { prompt: "Also" }, undefined],
  ])("a prompt %s", (_, log, fields, text) => {
    expect(signalAfter(log, "UserPromptSubmit", fields)?.text).toBe(text);
  });

  test.each([
    ["a whole reply", done(), undefined],
    ["Esc before the reply", asked(), "interrupted"],
    ["Esc during the reply", asked().partial({ text: "Hal" }), "interrupted"],
    ["Esc in a call that is not logged yet", asked().event("api_response"), "interrupted"],
    ["a refusal", calling().result("c", "no", "cancelled"), "interrupted"],
    ["an API error", asked().event("api_error", { error_message: "400" }), "failed"],
    ["a retry that worked", asked().event("api_error").reply("Fine"), undefined],
    ["a sub-agent's API error", done().event("api_error", { prompt_id: "s#agent#0" }), undefined],
    ["a command, with no turn yet", new QwenLog().system("slash_command"), undefined],
  ])("the notification of being idle after %s", (_, log, outcome) => {
    expect(signalAfter(log, "Notification", { notification_type: "idle_prompt" })?.outcome).toBe(outcome);
  });

  const writing = (file_path: string) => ({ tool_name: "edit", tool_input: { file_path }, tool_call_id: "c" });
  const SHELL = { tool_name: "run_shell_command", tool_use_id: "toolu_1", tool_call_id: "c" };

  test.each([
    ["an edit", calling(), writing("/p/a.txt"), { id: "c", files: ["/p/a.txt"] }],
    ["an edit whose reply is not logged yet", asked().event("api_response"), writing("/p/a.txt"), { id: "c" }],
    ["a command", calling(), SHELL, { id: "c", isCommand: true, goesOn: false }],
    ["a server", calling(), { ...SHELL, tool_response: { llmContent: "Background shell started." } }, { goesOn: true }],
    ["a sub-agent's, after the reply", done(), { ...SHELL, agent_id: "a" }, { actor: "a" }],
    ["a hidden agent's, after the reply", done(), SHELL, undefined],
    ["a turn that is not logged yet", done(), { ...SHELL, ...next }, { id: "c" }],
    ["a hidden agent's, in the next turn", calling(), writing("~/.qwen/projects/-p/memory/a.md"), undefined],
    ["an edit of its settings", calling(), writing("~/.qwen/settings.json"), { id: "c" }],
  ])("the call of %s", (_, log, fields, call) => {
    const signal = signalAfter(log, "PostToolUse", fields);
    expect(signal?.mayBeHousekeeping ? undefined : signal?.call).toEqual(call && expect.objectContaining(call));
  });

  test.each([
    ["run_shell_command", "permission"],
    ["ask_user_question", "answer"],
    ["exit_plan_mode", "plan"],
  ])("a question about %s needs no watcher", (tool_name, kind) => {
    const signal = signalAfter(calling(), "PermissionRequest", { tool_name });
    expect(signal).toMatchObject({ question: { kind }, needsWatcher: false });
  });

  test.each([
    [{ command_name: "undo", command_args: "2" }, "/undo 2"],
    [{ command_name: "redo", command_args: "" }, "/redo"],
    [{ command_name: "init", command_args: "" }, undefined],
  ])("the slash command %j", (fields, text) => {
    expect(signalAfter(done(), "UserPromptExpansion", fields)?.text).toBe(text);
  });
});

describe("waits", () => {
  const since = Date.parse(calling().rows.at(-1).timestamp) + 1;
  const about = (subject: string, tool = "run_shell_command") => ({ kind: "permission", tool, subject, since });
  const ended = (command: string) =>
    calling().event("tool_call", { function_name: "run_shell_command", function_args: { command } });

  test.each([
    ["is open", calling(), [about("make")], [], about("make")],
    ["is open in a sub-agent", calling(), [about("make")], [{ id: "a", announcedAt: since - 9 }], about("make")],
    ["ends as its call starts", calling(), [about("make")], [{ id: "c", announcedAt: since + 9 }], undefined],
    ["ends with its call's refusal", ended("make"), [about("make")], [], undefined],
    ["outlasts another call", ended("ls"), [about("ls"), about("make")], [], about("make")],
    ["may be over, for a fetch", calling(), [about("u", "web_fetch")], [], { mayBeAnswered: true }],
  ])("a question %s", (_, log, questions, calls, wait) => {
    expect(waitIn(log.rows, { questions, calls }).wait).toEqual(wait && expect.objectContaining(wait));
  });
});

describe("its log", () => {
  function rewound(): QwenLog {
    const log = done();
    const kept = log.parent;
    log.turn("Two").turn("Three").parent = kept;
    return log.system("rewind").turn("Four");
  }

  test("shows the prompts that a rewind has dropped, to hooks and to import", () => {
    using repo = sandbox({});
    const log = rewound();
    repo.write({ "../log.jsonl": log.text() });
    const ids = log.rows.filter(({ type }) => type === "user").map(({ uuid }) => uuid);
    const read = readLog(`${repo.base}/log.jsonl`, { from: undefined, prompt: "Four" });
    expect(read).toMatchObject({ promptId: ids[3], dropped: [ids[1], ids[2]] });
    imported(repo, log.text());
    expect(prompts(repo)).toEqual(["One", "Four"]);
  });

  test("is known as its own also where bookkeeping comes first, and has its title", () => {
    using repo = sandbox({});
    const log = new QwenLog().system("at_command").turn("One").system("custom_title", { customTitle: "Named" });
    expect(imported(repo, log.text())).toMatchObject({ title: "Named", turns: 1, origin: { format: "qwen" } });
  });

  test("is refused if it is a sub-agent's, or has a damaged message", () => {
    using repo = sandbox({});
    const child = new QwenLog().add("user", { isSidechain: true, message: { parts: [{ text: "Job" }] } });
    const damaged = done().add("user", { message: { parts: [{ text: 1 }] } });
    repo.write({ "../child.jsonl": child.text(), "../damaged.jsonl": damaged.text() });
    expect(repo.refusal("import", "../child.jsonl").message).toContain("sub-agent's log");
    expect(repo.refusal("import", "../damaged.jsonl").message).toMatch(/line 7: .*message\.parts\.0\.text/);
  });

  test("is stored without our briefings, in a compaction too, and without what is only for the screen", () => {
    const compressedHistory = [{ role: "user", parts: [{ text: "Summary" }, { text: BRIEFING }] }];
    const log = new QwenLog().user("One", BRIEFING).call("c", "ls").result("c", "ok");
    log.rows[0].systemPayload = { hookContext: "Turn 2 was undone" };
    log.rows.at(-1).toolCallResult.resultDisplay = { originalContent: "A whole file" };
    const { native, items } = readRows(reader, log.system("chat_compression", { compressedHistory }).rows);
    expect(items.map(({ text }) => text)).toEqual(["One", "ok", "Conversation compacted"]);
    expect(JSON.stringify(native)).not.toMatch(/was undone|A whole file/);
    const resumed = (keepsCompaction) => JSON.stringify(rowsToResume(reader, [{ rows: native, keepsCompaction }]));
    expect([resumed(true).includes("Summary"), resumed(false).includes("Summary")]).toEqual([true, false]);
  });

  test.each([
    ["OpenAI's, with thinking in the output", { candidatesTokenCount: 50, thoughtsTokenCount: 30 }],
    ["Gemini's, with thinking apart", { candidatesTokenCount: 20, thoughtsTokenCount: 30 }],
  ])("has tokens from an API like %s", (_, counts) => {
    const usageMetadata = { promptTokenCount: 100, cachedContentTokenCount: 40, totalTokenCount: 150, ...counts };
    const { rows } = new QwenLog().add("assistant", { message: { parts: [] }, usageMetadata });
    expect(readRows(reader, rows).usage).toEqual({ input: 60, output: 50, cacheRead: 40, cacheWrite: 0 });
  });

  test.each([
    ["hi", "0", "hi"],
    ["(empty)", "3", "\nExit Code: 3"],
  ])("has the output %p and status %s of a command, which are shown alone", (output, status, shown) => {
    const ending = `Error: (none)\nExit Code: ${status}\nSignal: (none)\nProcess Group PGID: 12`;
    expect(resultText({ text: `Command: a\nb\nDirectory: (root)\nOutput: ${output}\n${ending}` })).toBe(shown);
  });
});

describe("its settings", () => {
  const TRUST = { security: { folderTrust: { enabled: true } } };

  test.each([
    ["as they come", {}, {}, {}, undefined, undefined],
    ["with folder trust on", TRUST, {}, {}, "trust this folder", undefined],
    ["in a trusted folder", TRUST, {}, { "..": "TRUST_FOLDER" }, undefined, undefined],
    ["with a deeper distrust", TRUST, {}, { "..": "TRUST_FOLDER", ".": "DO_NOT_TRUST" }, "trust this", undefined],
    ["with hooks off", { disableAllHooks: true }, {}, {}, "turned off", "turned off"],
    ["with hooks on again here", { disableAllHooks: true }, { disableAllHooks: false }, {}, undefined, undefined],
  ])("%s", (_, users, projects, rules, ...wanted) => {
    using repo = sandbox({ ".qwen/settings.json": JSON.stringify(projects) });
    const absolute = Object.entries(rules).map(([path, level]) => [`${repo.root}/${path}`, level]);
    repo.write({
      [`${repo.home}/.qwen/settings.json`]: JSON.stringify(users),
      [`${repo.home}/.qwen/trustedFolders.json`]: JSON.stringify(Object.fromEntries(absolute)),
    });
    const reasons = ["project", "user"].map((level) => whyHooksAreOff({ directory: repo.root, env: repo.env }, level));
    expect(reasons).toEqual(wanted.map((words) => words && expect.stringContaining(words)));
  });

  test.each([
    [{}, "/home/u/.qwen"],
    [{ QWEN_HOME: "~/q" }, "/home/u/q"],
    [{ QWEN_HOME: "/q", QWEN_RUNTIME_DIR: "run" }, "/src/my_app/run"],
  ])("with %j its logs are in %s", (env, base) => {
    const place = { directory: "/src/my_app", env: { HOME: "/home/u", ...env } };
    expect(logPath("id", place)).toBe(`${base}/projects/-src-my-app/chats/id.jsonl`);
  });

  test("a file that the project has stays in git's sight, and comes back as it was", () => {
    const original = '{ "model": { "name": "m" } } // ours\n';
    using repo = sandbox({ "a.txt": "a\n" });
    repo.write({ ".qwen/settings.json": original });
    repo.json("init", "--mcp", "--agent", "qwen");
    expect(repo.git("status", "--porcelain", "-uall").trim()).toBe("?? .qwen/settings.json");
    repo.json("init", "--remove", "--agent", "qwen");
    expect(repo.read(".qwen/settings.json")).toBe(original);
  });
});

describe("its hooks", () => {
  /** A turn has begun, of which the log has nothing yet. */
  async function begun(repo) {
    const file = `${repo.base}/log.jsonl`;
    const send = (hook_event_name: string, fields: object = {}) => {
      const common = { session_id: "s", cwd: repo.root, transcript_path: file, timestamp: new Date().toJSON() };
      const stdin = Buffer.from(JSON.stringify({ hook_event_name, ...common, ...fields }));
      return Bun.spawn([BINARY, "hook", "qwen"], { cwd: repo.root, env: repo.env, stdin }).stdout.text();
    };
    await send("UserPromptSubmit", { prompt: "Two", submitted_prompt: "Two" });
    repo.write({ [file]: done().text() });
    const log = (whole: QwenLog) => appendFileSync(file, whole.text().slice(repo.read(file).length));
    return { send, log };
  }
  const IDLE = { notification_type: "idle_prompt" };

  test("a stop waits for a log that is behind, so that the turn is whole", async () => {
    using repo = sandbox({});
    const { send, log } = await begun(repo);
    const stop = send("Stop", { last_assistant_message: "Re: Two" });
    await Bun.sleep(800);
    log(done().turn("Two"));
    await stop;
    expect(spoken(repo)).toEqual(["user_message: Two", "tool: run_shell_command", "agent_message: Re: Two"]);
  });

  test("the notification of being idle ends a refused turn, but not one that began after it was sent", async () => {
    using repo = sandbox({});
    const timestamp = new Date().toJSON();
    const { send, log } = await begun(repo);
    log(calling().result("c", "no", "cancelled"));
    await send("Notification", { ...IDLE, timestamp });
    expect(repo.json("sessions").sessions).toMatchObject([{ running: true }]);
    await send("Notification", IDLE);
    expect(repo.json("sessions").sessions).toMatchObject([{ running: false, turns: 1 }]);
  });

  test("the loss of an ignored file is told at the stop, since it shows nothing after a call", async () => {
    using repo = sandbox({ ".gitignore": ".env\n" });
    repo.write({ ".env": "A=1\n" });
    const { send } = await begun(repo);
    const call = { tool_name: "run_shell_command", tool_call_id: "c" };
    await send("PreToolUse", call);
    repo.write({ ".env": null });
    expect([await send("PostToolUse", call), await send("Stop")]).toEqual([
      "",
      expect.stringContaining("deleted .env"),
    ]);
  });
});
