/** Cline's messages, in the shapes that 3.0.76 writes. */
const START = Date.UTC(2026, 0, 1);
const METRICS = { inputTokens: 110, outputTokens: 20, cacheReadTokens: 7, cacheWriteTokens: 3 };

export const text = (words: string) => ({ type: "text", text: words });
export const use = (id: string, name: string, input: object) => ({ type: "tool_use", id, name, input });

export const user = (id: string, words: string, metadata?: object) => ({
  id,
  role: "user",
  content: [text(words)],
  metadata,
});
export const typed = (id: string, words: string, metadata?: object) =>
  user(id, `<user_input mode="act">${words}</user_input>`, metadata);
export const reply = (id: string, ...content: object[]) => ({
  id,
  role: "assistant",
  content,
  modelInfo: { id: "model-1", provider: "anthropic" },
  metrics: METRICS,
});
export const result = (call: string, content: unknown, more: object = {}) => ({
  id: `result-${call}`,
  role: "user",
  content: [{ type: "tool_result", tool_use_id: call, name: "run_commands", content, ...more }],
});

export function documentOf(messages: readonly object[], more: object = {}): string {
  const timed = messages.map((message, position) => ({ ts: START + position * 1000, ...message }));
  const frame = {
    version: 1,
    updated_at: new Date(START).toISOString(),
    agent: "lead",
    sessionId: "1767225600000_abcde",
  };
  return JSON.stringify({ ...frame, ...more, messages: timed }, null, 2);
}

export function turnOf(prompt: string): object[] {
  const call = `call-${prompt}`;
  return [
    typed(`prompt-${prompt}`, prompt),
    reply(`calling-${prompt}`, use(call, "run_commands", { commands: ["ls"] })),
    result(call, [{ query: "ls", result: "a.txt", success: true }]),
    reply(`reply-${prompt}`, text(`Re: ${prompt}`)),
  ];
}

export const sampleLog = (prompts: readonly string[]) => documentOf(prompts.flatMap(turnOf));
