/** Logs in the agents' formats, made for tests. */
export type Row = Record<string, unknown>;

export const START = Date.UTC(2026, 0, 2, 3, 4, 5);
export const jsonLines = (rows: readonly unknown[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const timeOf = (step: number) => new Date(START + step * 1000).toISOString();

export class ClaudeLog {
  readonly rows: Row[] = [];
  /** What the next row hangs from. */
  parent: string | null = null;
  private count = 0;

  constructor(
    readonly id: string = crypto.randomUUID(),
    private readonly cwd = "/elsewhere",
  ) {}

  add(type: string, fields: Row): this {
    const uuid = `00000000-0000-4000-8000-${String(this.count).padStart(12, "0")}`;
    const common = { sessionId: this.id, cwd: this.cwd, version: "2.1.0", timestamp: timeOf(this.count++) };
    this.rows.push({ parentUuid: this.parent, isSidechain: false, type, uuid, ...common, ...fields });
    this.parent = uuid;
    return this;
  }

  user(content: unknown, fields: Row = {}): this {
    return this.add("user", { message: { role: "user", content }, ...fields });
  }

  reply(block: string | Row, id = `msg_${this.count}`): this {
    const content = [typeof block === "string" ? { type: "text", text: block } : block];
    const usage = { input_tokens: 100, output_tokens: 20 };
    return this.add("assistant", { message: { id, role: "assistant", model: "model-1", content, usage } });
  }

  call(id: string, command: string, message?: string): this {
    return this.reply({ type: "tool_use", id, name: "Bash", input: { command } }, message);
  }

  result(id: string, content: string, fields: Row = {}): this {
    return this.user([{ type: "tool_result", tool_use_id: id, content }], fields);
  }

  /** A prompt, a call and a reply. */
  turn(prompt: string): this {
    const id = `toolu_${this.count}`;
    return this.user(prompt).call(id, "ls").result(id, "a.txt").reply(`Re: ${prompt}`);
  }

  get text(): string {
    return jsonLines(this.rows);
  }
}

const codexMessage = (role: string, text: string) => ({
  type: "message",
  role,
  content: [{ type: role === "user" ? "input_text" : "output_text", text }],
});

function codexItems(prompt: string, call_id: string): Row[] {
  return [
    codexMessage("user", prompt),
    { type: "function_call", name: "shell", arguments: '{"command":["bash","-lc","ls"]}', call_id },
    { type: "function_call_output", call_id, output: '{"output":"a.txt","metadata":{"exit_code":0}}' },
    codexMessage("assistant", `Re: ${prompt}`),
  ];
}

const context = (cwd: string) =>
  codexMessage("user", `<environment_context>\n  <cwd>${cwd}</cwd>\n</environment_context>`);

/** Each turn is a prompt, a call of `ls` that gives `a.txt`, and the reply `Re: <prompt>`. */
type Writer = (prompts: readonly string[], cwd?: string, id?: string) => Row[];

const ID = "00000000-0000-4000-8000-00000000abcd";

const claude: Writer = (prompts, cwd, id = ID) =>
  prompts.reduce((log, prompt) => log.turn(prompt), new ClaudeLog(id, cwd)).rows;

const flatCodex: Writer = (prompts, cwd = "/elsewhere", id = ID) => [
  { id, timestamp: timeOf(0), instructions: null },
  context(cwd),
  ...prompts.flatMap((prompt, turn) => [{ record_type: "state" }, ...codexItems(prompt, `call_${turn}`)]),
];

/** Before turn ids, and with each message logged as an event too. */
const olderCodex: Writer = (prompts, cwd = "/elsewhere", id = ID) =>
  [
    ["session_meta", { id, timestamp: timeOf(0), cwd, model_provider: "openai" }],
    ["response_item", context(cwd)],
    ...prompts.flatMap((prompt, turn) => {
      const [asked, ...answer] = codexItems(prompt, `call_${turn}`).map((item) => ["response_item", item]);
      const info = { total_token_usage: { turn }, last_token_usage: { input_tokens: 100, output_tokens: 20 } };
      return [
        asked ?? [],
        ["event_msg", { type: "user_message", message: prompt }],
        ["turn_context", { model: "model-1" }],
        ["event_msg", { type: "token_count", info }],
        ...answer,
        ["event_msg", { type: "agent_message", message: `Re: ${prompt}` }],
        ["event_msg", { type: "token_count", info }],
      ];
    }),
  ].map(([type, payload], step) => ({ timestamp: timeOf(step), type, payload }));

const codex: Writer = (prompts, cwd = "/elsewhere", id = ID) =>
  [
    ["session_meta", { id, timestamp: timeOf(0), cwd }],
    ...prompts.flatMap((prompt, turn) => {
      const turn_id = `turn-${Bun.hash(prompt)}`;
      const shown = (type: string, text: string) => [
        "event_msg",
        { type: "item_completed", turn_id, item: { type, id: `${type}-${turn}`, content: [{ type: "text", text }] } },
      ];
      const [asked, call, , reply] = codexItems(prompt, `call_${turn}`).map((item) => ["response_item", item]);
      return [
        ["event_msg", { type: "task_started", turn_id }],
        ["response_item", context(cwd)],
        ...[asked ?? [], shown("UserMessage", prompt), call ?? []],
        ["response_item", { type: "function_call_output", call_id: `call_${turn}`, output: "a.txt" }],
        ...[shown("AgentMessage", `Re: ${prompt}`), reply ?? []],
        ["event_msg", { type: "task_complete", turn_id }],
      ];
    }),
  ].map(([type, payload], ordinal) => ({ timestamp: timeOf(ordinal), ordinal, type, payload }));

const pi: Writer = (prompts, cwd = "/elsewhere", id = ID) => [
  { type: "session", version: 3, id, timestamp: timeOf(0), cwd },
  ...prompts
    .flatMap((prompt, turn) => [
      { role: "user", content: [{ type: "text", text: prompt }] },
      { role: "assistant", content: [{ type: "toolCall", id: `c${turn}`, name: "bash", arguments: {} }] },
      { role: "toolResult", toolCallId: `c${turn}`, content: [{ type: "text", text: "a.txt" }] },
      { role: "assistant", content: [{ type: "text", text: `Re: ${prompt}` }], stopReason: "stop" },
    ])
    .map((message, step) => {
      const links = { id: `e${step}`, parentId: step === 0 ? null : `e${step - 1}` };
      return { type: "message", ...links, timestamp: timeOf(step), message };
    }),
];

const gemini: Writer = (prompts, _cwd, sessionId = ID) => [
  { sessionId, projectHash: "0", startTime: timeOf(0) },
  ...prompts.flatMap((prompt, turn) => {
    const id = `call${turn}`;
    const result = [{ functionResponse: { id, name: "ls", response: { output: "a.txt" } } }];
    const reply = { type: "gemini", model: "model-1", timestamp: timeOf(turn + 1) };
    return [
      { id: `u${turn}`, timestamp: timeOf(turn), type: "user", content: [{ text: prompt }] },
      { id: `c${turn}`, ...reply, content: "", toolCalls: [{ id, name: "ls", args: {}, status: "success", result }] },
      { id: `r${turn}`, ...reply, content: `Re: ${prompt}` },
    ];
  }),
];

const geminiDocument: Writer = (...given) => {
  const [header, ...messages] = gemini(...given);
  return [{ ...header, messages }];
};

/** With each reply's parts out of order, as its export has them. */
const opencode: Writer = (prompts, directory = "/elsewhere", id = "ses_1") => {
  const messages = prompts.flatMap((prompt, turn) => {
    const time = { created: START + turn * 1000 };
    const state = { status: "completed", input: {}, output: "a.txt" };
    return [
      { info: { id: `msg_${turn}a`, role: "user", time }, parts: [{ id: `prt_${turn}a`, type: "text", text: prompt }] },
      {
        info: { id: `msg_${turn}b`, role: "assistant", time, finish: "stop" },
        parts: [
          { id: `prt_${turn}c`, type: "text", text: `Re: ${prompt}` },
          { id: `prt_${turn}b`, type: "tool", tool: "bash", callID: `call${turn}`, state },
        ],
      },
    ];
  });
  return [{ info: { id, directory, time: { created: START } }, messages }];
};

const mendcode: Writer = (prompts, directory = "/elsewhere", sessionId = ID) => {
  const turns = prompts.map((prompt, turn) => ({
    turnId: `t${turn}`,
    at: START + turn * 1000,
    outcome: "completed",
    items: [
      { kind: "user_message", text: prompt },
      { kind: "tool", text: "a.txt", tool: "ls" },
      { kind: "agent_message", text: `Re: ${prompt}` },
    ].map((item, position) => ({ itemId: `${turn}-${position}`, status: "completed", ...item })),
  }));
  return [{ format: "mendcode-session@1", sessionId, title: "Exported", directory, truncated: false, turns }];
};

export const LINE_FORMATS = { claude, codex, olderCodex, flatCodex, pi, gemini };
export const DOCUMENT_FORMATS = { geminiDocument, opencode, mendcode };
export const FORMATS = { ...LINE_FORMATS, ...DOCUMENT_FORMATS };

/** As the file would be written: a document is indented. */
export function fileOf(rows: readonly unknown[]): string {
  return rows.length === 1 ? JSON.stringify(rows[0], null, 2) : jsonLines(rows);
}
