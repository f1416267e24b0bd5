import { nameUpToFive } from "../core/errors";
import type { Progress } from "../core/progress";
import type { Context } from "./command";
import { progressBar } from "./progress";

/** Runs a reader of the index with a bar for any catching up, and warns of sessions that it could not take in. */
export async function withIndexBar<T extends { unreadable: string[] }>(
  { ui, host }: Pick<Context, "ui" | "host">,
  read: (progress: Progress) => T,
): Promise<T> {
  using bar = await progressBar(ui, host.env, "Indexing the history");
  const result = read(bar.report);
  if (result.unreadable.length > 0)
    ui.remark(`warning: ${nameUpToFive(result.unreadable)} cannot be read in full. Run \`mendcode doctor\`.`);
  return result;
}
