import { appendFileSync, existsSync } from "node:fs";
import { BINARY, type Files, type Result, type Sandbox } from "../sandbox";

/**
 * Sends the hook payloads and writes the log rows that Claude Code does, for tests that need an exact
 * interleaving. `test/agents` drives the real program.
 */
export class HookSession {
  readonly nativeId = crypto.randomUUID();
  readonly log: string;
  /** What the hook said to the latest prompt. */
  answer: { hookSpecificOutput?: { additionalContext?: string } } = {};
  promptId = "";
  private lastRow: string | null = null;
  /** The flags of the hook's command, besides that of the prompt's. */
  flags: string[] = [];
  private calls = 0;
  private copied = "";

  constructor(
    private readonly repo: Sandbox,
    private readonly cwd = repo.root,
  ) {
    this.log = `${repo.home}/${this.nativeId}.jsonl`;
  }

  payload(event: string, fields: object = {}): string {
    const common = { session_id: this.nativeId, transcript_path: this.log, cwd: this.cwd, prompt_id: this.promptId };
    return JSON.stringify({ ...common, hook_event_name: event, ...fields });
  }

  send(event: string, fields: object = {}): Result {
    const flags = event === "UserPromptSubmit" ? ["--before-calls"] : [];
    return this.repo.exec([BINARY, "hook", "claude", ...this.flags, ...flags], { stdin: this.payload(event, fields) });
  }

  row(type: "user" | "assistant", content: unknown): void {
    const uuid = crypto.randomUUID();
    const reply = { id: `msg_${uuid}`, model: "scripted", usage: { input_tokens: 100, output_tokens: 20 } };
    const fields =
      type === "user"
        ? { promptId: this.promptId, message: { role: type, content } }
        : { message: { role: type, ...reply, content } };
    if (!existsSync(this.log)) appendFileSync(this.log, this.copied);
    appendFileSync(this.log, `${JSON.stringify({ type, uuid, parentUuid: this.lastRow, ...fields })}\n`);
    this.lastRow = uuid;
  }

  /** As `--fork-session` does: a new conversation whose log gets a copy of this one's, along with its own first row. */
  fork(cwd = this.cwd): HookSession {
    const fork = new HookSession(this.repo, cwd);
    const named = `"type":"assistant","requestSessionId":"${this.nativeId}"`;
    fork.copied = this.repo.read(this.log).replaceAll('"type":"assistant"', named);
    fork.lastRow = this.lastRow;
    return fork;
  }

  /** Returns the function that rewinds the conversation to where it is now. */
  rewindPoint(): () => void {
    const row = this.lastRow;
    return () => {
      this.lastRow = row;
    };
  }

  /** Logs a row that is no part of the conversation's chain. */
  note(row: object): void {
    appendFileSync(this.log, `${JSON.stringify(row)}\n`);
  }

  /** Returns the id of the session that the prompt was recorded in. */
  prompt(text: string): string {
    this.promptId = crypto.randomUUID();
    this.answer = JSON.parse(this.send("UserPromptSubmit", { prompt: text }).stdout || "{}");
    this.row("user", text);
    return this.repo.json("-C", this.cwd, "status").session;
  }

  /** Starts a tool call, and returns the function that ends it. */
  startCall(name: string, input: object): (output?: string, more?: object) => void {
    const id = `toolu_${++this.calls}`;
    const fields = { tool_name: name, tool_input: input, tool_use_id: id };
    this.row("assistant", [{ type: "tool_use", id, name, input }]);
    this.send("PreToolUse", fields);
    return (output = "", more = {}) => {
      this.send("PostToolUse", { ...fields, ...more });
      this.row("user", [{ type: "tool_result", tool_use_id: id, content: output }]);
    };
  }

  /** One `Write` call a file. */
  write(files: Files): void {
    for (const [path, content] of Object.entries(files)) {
      const end = this.startCall("Write", { file_path: `${this.cwd}/${path}` });
      this.repo.write({ [`${this.cwd}/${path}`]: content });
      end();
    }
  }

  shell(command: string): void {
    const end = this.startCall("Bash", { command });
    end(this.repo.ok(["sh", "-ec", command], { cwd: this.cwd }));
  }

  stop(reply = "Done.", more: object = {}): void {
    this.row("assistant", [{ type: "text", text: reply }]);
    this.send("Stop", { last_assistant_message: reply, ...more });
  }

  /** Esc fires no hook. It only leaves a row. */
  interrupt(): void {
    this.row("user", [{ type: "text", text: "[Request interrupted by user]" }]);
  }
}
