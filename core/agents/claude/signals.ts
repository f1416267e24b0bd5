import type { Environment } from "../../../git/base/environment";
import * as is from "../../../git/base/schema";
import type { Signal } from "../shared/adapter";
import { type Dialect, originOf, parsePayload, signalOf } from "../shared/claude-events";
import { splitPrompt } from "./editor-context";

export const READING_TOOLS: readonly string[] = [
  "Read",
  "Glob",
  "Grep",
  "LS",
  "NotebookRead",
  "WebFetch",
  "WebSearch",
  "ToolSearch",
  "AskUserQuestion",
  "TodoWrite",
  "TaskCreate",
  "TaskGet",
  "TaskList",
  "TaskUpdate",
  "EnterPlanMode",
  "ExitPlanMode",
];
export const DELEGATING_TOOLS = new Set(["Agent", "Task"]);

export function isNotice(prompt: string): boolean {
  return prompt.startsWith("<task-notification>");
}

const DIALECT: Dialect = {
  readingTools: READING_TOOLS,
  delegatingTools: DELEGATING_TOOLS,
  shellTool: "Bash",
  announcesBeforeAsking: true,
  promptOf: (text) => (isNotice(text) ? { type: "notice", text } : { type: "prompt", text: splitPrompt(text).typed }),
  goesOn: (response) => is.object({ backgroundTaskId: is.string() }).safeParse(response).success,
  // A shell does not count as still working: a development server may run for as long as the session does.
  backgroundWork: (running) => ({
    stillWorking: running?.flatMap(({ id, type }) => (id && type === "subagent" ? [id] : [])) ?? [],
    commandsAreOver: running?.every(({ type }) => type === "subagent") ?? false,
  }),
};

export function parseSignal(value: unknown, env: Environment): Signal | undefined {
  const payload = parsePayload(value);
  const origin = { ...originOf(payload, env.CLAUDE_PROJECT_DIR), promptId: payload.prompt_id ?? undefined };
  return signalOf(payload, origin, DIALECT);
}
