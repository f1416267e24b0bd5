/** What a new checkout got besides its recorded files, and what it did not. */
import { namePaths } from "../../core/base/errors";
import type { CopyChoice } from "../../core/checkout/plan";
import type { SetupRun } from "../../core/checkout/prepare-worktree";
import type { CleanedUp } from "../../core/organise/clean-up";
import { quotePath } from "../../git/base/quote-path";
import type { Copies } from "../../git/copy/copy";
import type { WhyLeft } from "../../git/copy/selection";
import { indent, showBytes, showDuration } from "../terminal/text";
import { inert, type Lines } from "../terminal/ui";

const SHOWN_OUTPUT_LINES = 10;

/** The cause, then how to get what was left. Nobody needs to get an agent's state or another worktree. */
const WHY_LEFT: Record<WhyLeft, (choice: CopyChoice) => string> = {
  absolute_paths: () =>
    "it holds absolute paths, so a copy would use the original. Make it anew with --setup CMD or `worktree.setup`.",
  agent_state: () => "an agent's own state.",
  credentials: () => "the session was fetched, so its code may be anyone's. --credentials copies such files.",
  no_space: () => "the disk is full. Free some space, then copy it yourself.",
  not_ignored: () => "git did not ignore it at that turn, so it would count as the fork's work. Copy it yourself.",
  too_large: () =>
    "past the limit, on a file system that cannot clone. Raise `worktree.copyLimit`, or make it anew with --setup CMD.",
  unlisted: ({ list }) => `not listed in ${list?.name}.`,
  unreadable: () => "you may not read it.",
  worktree: () => "another worktree.",
};

export function showCopies({ paths, bytes, areCloned, left }: Copies, choice: CopyChoice): string[] {
  const reasons = Array.from(
    Map.groupBy(left, ({ reason }) => reason),
    ([reason, all]) => `Not copied: ${namePaths(all.map(({ path }) => path))}: ${WHY_LEFT[reason](choice)}`,
  );
  const copied = `${areCloned ? "Cloned" : "Copied"} ${namePaths(paths)} (${showBytes(bytes)}).`;
  return paths.length > 0 ? [copied, ...reasons] : reasons;
}

export function showSetup({ exitCode, durationMs, output }: SetupRun): Lines {
  if (exitCode === 0) return [`The set-up command ran in ${showDuration(durationMs)}.`];
  const shown = output.trim() ? indent(inert(Bun.stripANSI(output))).slice(-SHOWN_OUTPUT_LINES) : [];
  return [`The set-up command exited with status ${exitCode}, so the fork may not run.`, shown];
}

/** `name` is the session's, as it is to be shown. */
export function showCleanedUp({ directory, discarded, settled, error }: CleanedUp, name: string): string[] {
  const rebuilt = discarded ? `, with the changes to ${namePaths(discarded)}` : "";
  const removed = directory === undefined ? [] : [`Removed ${quotePath(directory)}${rebuilt}.`];
  if (settled) return [...removed, `Settled ${name}. It keeps all its turns.`];
  return [...removed, `${name} stays: ${inert(error?.message ?? "")}`, `  ${inert(error?.hint ?? "")}`];
}
