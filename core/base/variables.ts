/** The environment variables by which mendcode recognises the programs that it has started. */

/** Set for the command under `mendcode run`, whose turn already covers any agent that it starts in that worktree. */
export const RECORDING_VARIABLE = "MENDCODE_RECORDING";

/** Set for all that runs in a turn of `mendcode send`, to the ids of its session and turn. */
export const SENDING_VARIABLE = "MENDCODE_SENDING";

/** Set for a command that the user has typed at an agent's prompt. The agent waits, so the command must not. */
export const IN_HOOK_VARIABLE = "MENDCODE_IN_HOOK";

/** Set for an agent that `mendcode resume` will open again on request, to the id of that process. */
export const REOPENER_VARIABLE = "MENDCODE_REOPENER";

/** Set for a slash command of `mendcode chat`, whose next prompt goes to a model that has forgotten what is undone. */
export const IN_CHAT_VARIABLE = "MENDCODE_IN_CHAT";
