import { nameUpToFive } from "../../core/base/errors";
import type { Progress } from "../../core/base/progress";
import type { Context } from "../framework/command";
import { progressBar } from "../terminal/progress";
import type { Ui } from "../terminal/ui";

/** Runs a reader of the index, with a bar for any catching up. */
export async function withIndexBar<T>(
  { ui, host }: Pick<Context, "ui" | "host">,
  read: (progress: Progress) => T | Promise<T>,
): Promise<T> {
  using bar = await progressBar(ui, host.env, "Indexing the history");
  return await read(bar.report);
}

export function warnUnindexed(ui: Ui, sessions: readonly string[]): void {
  if (sessions.length > 0)
    ui.remark(`warning: ${nameUpToFive(sessions)} cannot be read in full. Run \`mendcode doctor\`.`);
}
