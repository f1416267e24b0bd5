import { namePaths, UserError } from "../../core/base/errors";
import type { MoveOptions } from "../../core/history/move-files";
import { IgnoredQuestion } from "../../core/history/protected-moves";
import { Refusal } from "../../core/history/refusal";
import { exclusive, type Flags, type Options } from "../framework/command";
import { Declined } from "../framework/declined";
import { inert, type Ui } from "../terminal/ui";

export const CONFLICT_OPTIONS = {
  merge: { help: "Keep later edits to the same files, by three-way merge" },
  force: { help: "Overwrite later edits, after saving a copy" },
  "keep-unknown": { help: "Leave changes that may be someone else's" },
} as const satisfies Options;

export const MOVE_OPTIONS = {
  ...CONFLICT_OPTIONS,
  "dry-run": { help: "Show the diff and change nothing" },
} as const satisfies Options;

export const IGNORED_OPTION = {
  ignored: { help: "Also overwrite the protected files that were changed, after saving a copy" },
} as const satisfies Options;

async function askAboutIgnored({ paths }: IgnoredQuestion): Promise<boolean> {
  const { confirm } = await import("@clack/prompts");
  const message = `Also overwrite or delete the protected ${inert(namePaths(paths))}? A copy is saved.`;
  const answer = await confirm({ message, initialValue: false, output: process.stderr });
  if (typeof answer === "boolean") return answer;
  throw new Declined("Cancelled. Nothing was changed.", "--ignored says yes without asking.");
}

async function ask(refusal: Refusal): Promise<MoveOptions> {
  const { select } = await import("@clack/prompts");
  const choice = await select({
    message: inert(refusal.message),
    output: process.stderr,
    initialValue: refusal.gentler ? "keep" : "cancel",
    options: [
      ...(refusal.gentler
        ? [
            {
              value: "keep",
              label: refusal.gentler.keepUnknown ? "Keep those changes" : "Keep my edits",
              hint: refusal.gentler.keepUnknown ? "--keep-unknown" : "--merge",
            },
          ]
        : []),
      { value: "force", label: "Overwrite them", hint: "--force; a copy is saved" },
      { value: "cancel", label: "Cancel" },
    ],
  });
  if (choice === "keep" && refusal.gentler) return refusal.gentler;
  if (choice === "force") return { onConflict: "force" };
  throw new UserError("conflict", "Cancelled. Nothing was changed.", refusal.hint);
}

/** Runs an operation that moves files. On a terminal a refusal becomes a question, asked without holding the lock. */
export async function withConflictChoice<T>(
  ui: Ui,
  flags: Flags<typeof MOVE_OPTIONS> & { ignored?: true },
  attempt: (options: MoveOptions) => T | Promise<T>,
): Promise<T> {
  exclusive(flags, "merge", "force");
  let options: MoveOptions = {
    onConflict: flags.force ? "force" : flags.merge && "merge",
    keepUnknown: flags["keep-unknown"],
    dryRun: flags["dry-run"],
    ignored: flags.ignored ?? (!flags["dry-run"] && (await ui.canPrompt()) && "ask"),
  };
  for (;;) {
    try {
      return await attempt(options);
    } catch (error) {
      if (options.dryRun || !(await ui.canPrompt())) throw error;
      if (error instanceof IgnoredQuestion) options = { ...options, ignored: await askAboutIgnored(error) };
      else if (error instanceof Refusal) options = { ...options, ...(await ask(error)) };
      else throw error;
    }
  }
}
