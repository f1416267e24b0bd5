/** What `replay` and `bisect` have in common. */

import { UserError } from "../../core/base/errors";
import { planCheckout } from "../../core/checkout/plan";
import { liveTurnsOf } from "../../core/replay/check-turns";
import type { Check } from "../../core/replay/checker";
import type { Replay } from "../../core/replay/fold";
import { isForeign } from "../../core/replay/select";
import { hasFiles } from "../../core/replay/stages";
import type { Workspace } from "../../core/store/workspace";
import { type Context, type Flags, UsageError } from "../framework/command";
import { checkoutRequest, TRUST_OPTIONS } from "./checkout-options";

/** About the longest delay that a timer accepts: 2^31 milliseconds. */
const MAX_SECONDS = 2_000_000;

export const CHECK_OPTIONS = {
  exec: { value: "CMD", help: "The shell command to run on a turn's files, in a scratch checkout" },
  setup: { value: "CMD", help: "Run this once before it, as to install dependencies" },
  copy: { help: "Prepare the checkout like a fork's: with your ignored files, and worktree.setup" },
  ...TRUST_OPTIONS,
  timeout: { value: "SECONDS", help: "Stop a command that takes longer, and count it as failed" },
} as const;

type CheckFlags = Flags<typeof CHECK_OPTIONS>;

/** The check as the user typed it. What its checkout gets depends on the session, and comes from `withPlan`. */
export type TypedCheck = Omit<Check, "plan">;

export function checkOf(flags: CheckFlags): TypedCheck | undefined {
  const { exec, timeout } = flags;
  const given = (...names: (keyof CheckFlags)[]) => names.find((name) => flags[name] !== undefined);
  const withoutExec = exec === undefined && given("setup", "timeout", "copy");
  if (withoutExec) throw new UsageError(`--${withoutExec} needs --exec.`);
  const withoutCopy = !flags.copy && given("approve-setup", "credentials");
  if (withoutCopy) throw new UsageError(`--${withoutCopy} needs --copy.`);
  if (exec === undefined) return undefined;
  if (exec.trim() === "") throw new UsageError("--exec was given an empty command.");
  if (timeout === undefined) return { command: exec };
  const seconds = /^\d+(?:\.\d+)?s?$/.test(timeout) ? Number.parseFloat(timeout) : 0;
  if (seconds === 0 || seconds > MAX_SECONDS)
    throw new UsageError(`--timeout takes a number of seconds, above 0 and up to ${MAX_SECONDS}, not "${timeout}".`);
  return { command: exec, timeoutMs: seconds * 1000 };
}

/** Without --copy, the checkout has the recorded files alone, and only a --setup of the user's own runs there. */
export async function withPlan(
  check: TypedCheck,
  context: Pick<Context, "host" | "ui"> & { flags: CheckFlags },
  workspace: Workspace,
  replay: Replay,
): Promise<Check> {
  const { flags } = context;
  if (!flags.copy) return { ...check, plan: { source: workspace, setup: flags.setup } };
  if (workspace.problem) throw workspace.problem;
  const request = await checkoutRequest(context, flags);
  return { ...check, plan: await planCheckout(workspace, request, isForeign(workspace.repository, replay)) };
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
