/** What a new checkout got besides its recorded files, and what it did not. */

import { namePaths } from "../../core/base/errors";
import { lastLinesOf } from "../../core/base/shell";
import type { CopyChoice } from "../../core/checkout/plan";
import type { SetupRun } from "../../core/checkout/prepare-worktree";
import type { RemovedWorktree } from "../../core/forks/remove-worktree";
import type { CleanedUp } from "../../core/organise/clean-up";
import { quotePath } from "../../git/base/quote-path";
import type { Copies } from "../../git/copy/copy";
import type { WhyLeft } from "../../git/copy/selection";
import { showBytes, showDuration } from "../terminal/text";
import { inert, type Lines } from "../terminal/ui";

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
  const shown = lastLinesOf(output).map((line) => `  ${inert(line)}`);
  return [`The set-up command exited with status ${exitCode}, so the fork may not run.`, shown];
}

export function showRemoval({
  directory,
  discarded,
  hadNewPackages,
  hadAgentOpen,
}: Partial<RemovedWorktree>): string[] {
  if (directory === undefined) return [];
  return [
    `Removed ${quotePath(directory)}${discarded ? `, discarding what was made there: ${namePaths(discarded)}` : ""}.`,
    ...(hadNewPackages ? ["note: Packages had been installed there. Run your installer to get them here."] : []),
    ...(hadAgentOpen ? ["note: Its agent may still be open there, and can do nothing now. Quit it."] : []),
  ];
}

/** `name` is the session's, as it is to be shown. */
export function showCleanedUp(cleaned: CleanedUp, name: string): string[] {
  const { settled, error, keptWorktree } = cleaned;
  const kept = keptWorktree
    ? [`${quotePath(keptWorktree)} stays, since mendcode did not make it. See \`git worktree remove\`.`]
    : [];
  if (settled) return [...showRemoval(cleaned), ...kept, `Settled ${name}. It keeps all its turns.`];
  return [...showRemoval(cleaned), `${name} stays: ${inert(error?.message ?? "")}`, `  ${inert(error?.hint ?? "")}`];
}
