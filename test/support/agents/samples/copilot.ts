/** Rows in the shapes that Copilot CLI 1.0.102 logs, without the fields that mendcode does not read. */
import { START } from "../logs";

/** `at` is in milliseconds from `START`. */
export function row(type: string, data: object = {}, at = 0, agentId?: string) {
  return { type, data, agentId, id: crypto.randomUUID(), timestamp: new Date(START + at).toISOString() };
}

export function turnRows(prompt: string) {
  const toolCallId = `call-${prompt}`;
  const input = { command: "ls", description: "List" };
  const usage = { model: "m", inputTokens: 110, outputTokens: 20, cacheReadTokens: 7, cacheWriteTokens: 3 };
  const transformedContent = `<current_datetime>2026-01-02T03:04:05.000+00:00</current_datetime>\n\n${prompt}`;
  const toolRequests = [{ toolCallId, name: "bash", arguments: input, type: "function" }];
  const result = { content: "a.txt\n<shellId: 0 completed with exit code 0>" };
  return [
    row("user.message", { content: prompt, transformedContent, delivery: "idle" }),
    row("system.message", { role: "system", content: "Help." }),
    row("assistant.turn_start", { turnId: "0" }),
    row("session.usage_record", { usage }),
    row("assistant.message", { model: "m", content: "", toolRequests }),
    row("tool.execution_start", { toolCallId, toolName: "bash", arguments: input }),
    row("tool.execution_complete", { toolCallId, success: true, shellExecution: { exitCode: 0 }, result }),
    row("assistant.turn_start", { turnId: "1" }),
    row("session.usage_record", { usage }),
    row("assistant.message", { model: "m", content: `Re: ${prompt}`, toolRequests: [] }),
  ].map((it, position) => ({ ...it, id: Bun.hash(`${prompt} ${position}`).toString(16) }));
}

export function sampleLog(prompts: string[]) {
  const data = { sessionId: "sample", version: 1, startTime: new Date(START).toISOString(), context: { cwd: "/p" } };
  return [{ ...row("session.start", data), id: "start" }, ...prompts.flatMap(turnRows)];
}
