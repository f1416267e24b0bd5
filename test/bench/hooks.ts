import type { HookSession } from "../support/agents/hooks";
import { BINARY } from "../support/sandbox";

export const HOOK = [BINARY, "hook", "claude", "--before-calls"];

/** The four hooks of a turn with one shell call. The log grows between them, as it does under Claude Code. */
export function* hooksOfTurn(agent: HookSession, round: number): Generator<{ event: string; payload: string }> {
  const hook = (event: string, fields: object) => ({ event, payload: agent.payload(event, fields) });
  const call = { tool_name: "Bash", tool_input: { command: "true" }, tool_use_id: `call-${round}` };
  agent.promptId = crypto.randomUUID();
  yield hook("UserPromptSubmit", { prompt: `Turn ${round}` });
  agent.row("user", `Turn ${round}`);
  yield hook("PreToolUse", call);
  yield hook("PostToolUse", call);
  agent.row("assistant", [{ type: "text", text: "Done." }]);
  yield hook("Stop", { last_assistant_message: "Done." });
}
