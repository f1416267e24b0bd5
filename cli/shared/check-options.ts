/** What `replay` and `bisect` have in common. */
import { UserError } from "../../core/base/errors";
import { liveTurnsOf } from "../../core/replay/check-turns";
import type { Check } from "../../core/replay/checker";
import type { Replay } from "../../core/replay/fold";
import { hasFiles } from "../../core/replay/stages";
import { type Flags, UsageError } from "../framework/command";

/** About the longest delay that a timer accepts: 2^31 milliseconds. */
const MAX_SECONDS = 2_000_000;

export const CHECK_OPTIONS = {
  exec: { value: "CMD", help: "The shell command to run on a turn's files, in a scratch checkout" },
  setup: { value: "CMD", help: "Run this once before it, as to install dependencies" },
  timeout: { value: "SECONDS", help: "Stop a command that takes longer, and count it as failed" },
} as const;

export function checkOf({ exec, setup, timeout }: Flags<typeof CHECK_OPTIONS>): Check | undefined {
  if (exec === undefined) {
    if (setup === undefined && timeout === undefined) return undefined;
    throw new UsageError(`--${setup === undefined ? "timeout" : "setup"} needs --exec.`);
  }
  if (exec.trim() === "") throw new UsageError("--exec was given an empty command.");
  if (timeout === undefined) return { command: exec, setup };
  const seconds = /^\d+(?:\.\d+)?s?$/.test(timeout) ? Number.parseFloat(timeout) : 0;
  if (seconds === 0 || seconds > MAX_SECONDS)
    throw new UsageError(`--timeout takes a number of seconds, above 0 and up to ${MAX_SECONDS}, not "${timeout}".`);
  return { command: exec, setup, timeoutMs: seconds * 1000 };
}

/** A check that ran on nothing must not look as if it had passed. */
export function requireFiles(replay: Replay): void {
  const turns = liveTurnsOf(replay);
  if (turns.some(hasFiles)) return;
  const id = replay.head?.id;
  if (turns.length === 0)
    throw new UserError("not_found", `Session ${id} has no live turn.`, "Name another, or run `mendcode redo`.");
  throw new UserError(
    "invalid_input",
    `No live turn of session ${id} has a snapshot.`,
    "An imported session, or one pushed with --no-files, holds only the conversation. Plain `mendcode replay` checks that.",
  );
}
