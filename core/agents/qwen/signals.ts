/**
 * Qwen Code sends Claude Code's events, with these differences. `PreToolUse` comes once permission is given, so a wait
 * needs no watcher. A `prompt_id` is a count that starts again, so a turn is known by its prompt's row instead.
 */

import type { Environment } from "../../../git/base/environment";
import { resolve } from "../../../git/platform/paths";
import type { Question } from "../../model/presence";
import type { Signal } from "../shared/adapter";
import { type Dialect, type Origin, originOf, parsePayload, signalOf } from "../shared/claude-events";
import { type Fields, fieldsOf, stringOf } from "../shared/fields";
import { ourCommand } from "../shared/our-command";
import { timeOf } from "../shared/recent-rows";
import { DELEGATING_TOOL } from "./reader";
import { splitPrompt } from "./rows";
import { awaitRows, endingIn, finalReplyIn, isAboutPrompt, newestRows } from "./tail";

const REPLY_WAIT_MS = 3000;
const IDLE_WAIT_MS = 1000;

export const READING_TOOLS: readonly string[] = [
  "read_file",
  "zoom_image",
  "list_directory",
  "glob",
  "grep_search",
  "web_fetch",
  "web_search",
  "read_mcp_resource",
  "tool_search",
  "skill",
  "list_agents",
  "get_goal",
  "todo_write",
  "ask_user_question",
  "enter_plan_mode",
  "exit_plan_mode",
];

const NO_REPLY = "[no response text]";
const QUESTION_KINDS: Record<string, Question["kind"]> = { ask_user_question: "answer", exit_plan_mode: "plan" };
const WENT_TO_BACKGROUND =
  /^(?:Background shell started|Monitor started|Foreground command ".*" promoted to background)/s;

const DIALECT: Dialect = {
  readingTools: READING_TOOLS,
  delegatingTools: new Set([DELEGATING_TOOL]),
  shellTool: "run_shell_command",
  announcesBeforeAsking: false,
  promptOf: (text) => ({ type: "prompt", text: splitPrompt(text).typed }),
  goesOn: (response) => WENT_TO_BACKGROUND.test(stringOf(fieldsOf(response).llmContent) ?? ""),
  // It lists its sub-agents, and not its commands.
  backgroundWork: (running = []) => ({ stillWorking: running.flatMap(({ id }) => id ?? []), commandsAreOver: false }),
};

/**
 * `UserPromptSubmit` also fires as results go back to the model, with what the user has typed meanwhile. A new prompt
 * has `submitted_prompt`, unless it was recalled from the history or typed in Vim mode.
 */
function isWithinTurn({ prompt, submitted_prompt, prompt_id }: Fields, log: string | undefined): boolean {
  if (submitted_prompt !== undefined) return false;
  if (prompt === "") return true;
  const rows = newestRows(log);
  return isAboutPrompt(rows, prompt_id) && endingIn(rows).outcome === undefined;
}

/**
 * No `Stop` comes after Esc or a refusal, but a notification does. It also follows every other turn and command, and
 * could overtake a `StopFailure`. Qwen Code does not wait for this hook, so the hook can wait for the log.
 */
function idleSignal(payload: Fields, origin: Origin): Signal | undefined {
  const rows = awaitRows(origin.log, IDLE_WAIT_MS, (logged) => endingIn(logged).outcome !== undefined);
  const { outcome = "interrupted", error } = endingIn(rows);
  if (outcome === "completed" || !rows.some(({ message }) => message)) return undefined;
  return { ...origin, type: "stop", outcome, error, stoppedAt: timeOf(payload) };
}

/** Rows that came only after the next prompt would be too late for their turn. Usually there is no wait. */
function awaitReply(log: string | undefined, reply: string): void {
  awaitRows(log, REPLY_WAIT_MS, (rows) => {
    const logged = finalReplyIn(rows);
    return logged !== undefined && reply.includes(logged.trim());
  });
}

/**
 * After a turn, Qwen Code has hidden agents keep its memory. Their calls look like the main agent's, and no `Stop`
 * follows them. They may go on into the next turn, where only their files tell them apart.
 */
function unlessHousekeeping(signal: Extract<Signal, { call: unknown }>, promptId: unknown): Signal | undefined {
  const { log, call } = signal;
  if (!log || call.actor) return signal;
  const base = resolve(log, "../../../..");
  const isMemory = (file: string) =>
    file.startsWith(base) && /^\/(?:memories|projects\/[^/]+\/memory)\//.test(file.slice(base.length));
  if (call.files?.length && call.files.every(isMemory)) return undefined;
  const rows = newestRows(log);
  return { ...signal, mayBeHousekeeping: finalReplyIn(rows) !== undefined && isAboutPrompt(rows, promptId) };
}

export function parseSignal(value: unknown, env: Environment): Signal | undefined {
  const payload = parsePayload(value);
  const fields = fieldsOf(value);
  const origin = originOf(payload, env.QWEN_PROJECT_DIR);
  const { hook_event_name: event } = payload;
  const { log } = origin;
  if (event === "UserPromptSubmit" && isWithinTurn(fields, log)) return undefined;
  if (event === "Notification")
    return fields.notification_type === "idle_prompt" ? idleSignal(fields, origin) : undefined;
  if (event === "UserPromptExpansion") {
    const text = `/${fields.command_name} ${stringOf(fields.command_args) ?? ""}`.trim();
    return ourCommand(text) && { ...origin, type: "prompt", text };
  }
  const reply = payload.last_assistant_message === NO_REPLY ? undefined : payload.last_assistant_message;
  const signal = signalOf({ ...payload, last_assistant_message: reply }, origin, DIALECT);
  if (signal?.type === "question") {
    const kind = QUESTION_KINDS[signal.question.tool ?? ""] ?? "permission";
    return { ...signal, question: { ...signal.question, kind } };
  }
  if (signal && "call" in signal) return unlessHousekeeping(signal, payload.prompt_id);
  if (signal?.type !== "stop") return signal;
  if (signal.reply) awaitReply(log, signal.reply);
  return event === "StopFailure" ? { ...signal, stoppedAt: timeOf(fields) } : signal;
}
