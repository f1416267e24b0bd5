import { resolve } from "node:path";
import { readIfPresent } from "../../../git/base/disk";
import * as is from "../../../git/base/schema";

/**
 * Esc before the model's first word fires no hook and logs nothing. It shows only in the file where each running
 * Claude Code keeps its status, `sessions/<pid>.json`, beside the `projects` folder that holds the log.
 */
export function idleSince(log: string, pid: number): number | undefined {
  const Idle = is.object({ status: is.literal("idle"), statusUpdatedAt: is.number() });
  try {
    const text = readIfPresent(resolve(log, `../../../sessions/${pid}.json`))?.toString() ?? "{}";
    return Idle.safeParse(JSON.parse(text)).data?.statusUpdatedAt;
  } catch {
    // The file is being rewritten or cannot be read, which says nothing about the status.
    return undefined;
  }
}
