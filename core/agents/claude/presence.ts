import { readIfPresent } from "../../../git/base/disk";
import * as is from "../../../git/base/schema";
import { resolve } from "../../../git/platform/paths";

export interface Status {
  /** `busy`, `waiting` or `idle`. */
  status: string;
  statusUpdatedAt: number;
  /** Such as "permission prompt" or "input needed". */
  waitingFor?: string | null;
}

/** Each running Claude Code keeps its status in `sessions/<pid>.json`, beside the `projects` folder that holds the log. */
export function statusOf(log: string, pid: number): Status | undefined {
  const Status = is.object({ status: is.string(), statusUpdatedAt: is.number(), waitingFor: is.nullish(is.string()) });
  try {
    const text = readIfPresent(resolve(log, `../../../sessions/${pid}.json`))?.toString() ?? "{}";
    return Status.safeParse(JSON.parse(text)).data;
  } catch {
    // The file is being rewritten or cannot be read, which says nothing about the status.
    return undefined;
  }
}

/** Esc before the model's first word fires no hook and logs nothing. It shows only in the status. */
export function idleSince(log: string, pid: number): number | undefined {
  const found = statusOf(log, pid);
  return found?.status === "idle" ? found.statusUpdatedAt : undefined;
}
