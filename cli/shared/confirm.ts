import { UserError } from "../../core/base/errors";
import type { Options } from "../framework/command";
import { Declined } from "../framework/declined";
import type { Ui } from "../terminal/ui";

export const CONFIRM_OPTIONS = {
  yes: { short: "y", help: "Delete without asking" },
  "dry-run": { help: "Only show what would be deleted" },
} as const satisfies Options;

/** Asks on the terminal, and throws `declined` at any answer but yes. Enter says no, unless `enterSaysYes`. */
export async function requireYes(question: string, declined: Declined, { enterSaysYes = false } = {}): Promise<void> {
  const { confirm } = await import("@clack/prompts");
  const answer = await confirm({ message: question, initialValue: enterSaysYes, output: process.stderr });
  if (answer !== true) throw declined;
}

/** Deleting history is the one thing that cannot be taken back, so it needs a yes, and off a terminal `--yes`. */
export async function confirmDeletion(ui: Ui, isConfirmed: boolean | undefined, question: string): Promise<void> {
  if (isConfirmed) return;
  if (!(await ui.canPrompt())) {
    throw new UserError(
      "invalid_input",
      "This deletes history for good, so it needs --yes. Nothing was changed.",
      "Preview it with --dry-run, then add --yes.",
    );
  }
  await requireYes(question, new Declined("Cancelled. Nothing was changed."));
}
