/** Logs in Qwen Code's format, made for tests. */
import { jsonLines, type Row, START } from "../logs";

export class QwenLog {
  readonly rows: Row[] = [];
  /** What the next row hangs from. */
  parent: string | null = null;
  /** As hooks and telemetry name the newest prompt. */
  promptId = "";
  private prompts = 0;

  constructor(
    readonly id = "5e80a1b2-0000-4000-8000-000000000001",
    private readonly cwd = "/elsewhere",
  ) {}

  add(type: string, fields: Row): this {
    const uuid = `row-${this.rows.length}`;
    const timestamp = new Date(START + this.rows.length * 1000).toISOString();
    const common = { sessionId: this.id, timestamp, cwd: this.cwd, version: "0.24.4" };
    this.rows.push({ uuid, parentUuid: this.parent, type, ...common, ...fields });
    this.parent = uuid;
    return this;
  }

  system(subtype: string, systemPayload: Row = {}): this {
    return this.add("system", { subtype, systemPayload });
  }

  event(name: string, fields: Row = {}): this {
    const uiEvent = { "event.name": `qwen-code.${name}`, prompt_id: this.promptId, ...fields };
    return this.system("ui_telemetry", { uiEvent });
  }

  user(...texts: string[]): this {
    this.promptId = `${this.id}########${this.prompts++}`;
    return this.add("user", { message: { role: "user", parts: texts.map((text) => ({ text })) } });
  }

  /** A reply that Esc has cut short. */
  partial(part: Row): this {
    const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 20, totalTokenCount: 120 };
    return this.add("assistant", { model: "model-1", message: { role: "model", parts: [part] }, usageMetadata });
  }

  reply(text: string): this {
    return this.event("api_response").partial({ text });
  }

  call(id: string, command: string): this {
    return this.event("api_response").partial({ functionCall: { id, name: "run_shell_command", args: { command } } });
  }

  result(id: string, output: string, status = "success"): this {
    const response = status === "success" ? { output } : { error: output };
    const message = { role: "user", parts: [{ functionResponse: { id, name: "run_shell_command", response } }] };
    return this.add("tool_result", { message, toolCallResult: { callId: id, status } });
  }

  /** A prompt, a call and a reply. */
  turn(prompt: string): this {
    const id = `call_${this.rows.length}`;
    return this.user(prompt).call(id, "ls").result(id, "a.txt").reply(`Re: ${prompt}`);
  }

  text(): string {
    return jsonLines(this.rows);
  }
}

export function sampleLog(prompts: string[]): string {
  return prompts.reduce((log, prompt) => log.turn(prompt), new QwenLog()).text();
}
