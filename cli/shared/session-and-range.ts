import { unlessUserError } from "../../core/base/errors";
import { nameSession } from "../../core/model/session-name";
import { findSession } from "../../core/query/find-session";
import { namesTurns } from "../../core/store/find-turn";
import type { Workspace } from "../../core/store/workspace";
import { UsageError } from "../framework/command";
import type { Ui } from "../terminal/ui";

/** Reads `[SESSION] [RANGE]`. A lone word is a session if it can be, unless `--session` has named one. */
export function sessionAndRange(
  { repository }: Workspace,
  ui: Ui,
  [first, second]: readonly string[],
  flagged: string | undefined,
): { name?: string; range?: string } {
  if (first === undefined) return { name: flagged };
  if (second !== undefined && flagged === undefined) return { name: first, range: second };
  const current = unlessUserError(() => findSession(repository, flagged));
  const isTurns = current !== undefined && namesTurns(current, first);
  if (flagged !== undefined) {
    if (second !== undefined || !(isTurns || first.includes("..")))
      throw new UsageError("Name the session only once.", "With --session, the one argument is a turn or a range.");
    return { name: flagged, range: first };
  }
  const named = unlessUserError(() => findSession(repository, first));
  if (!named) return isTurns || first.includes("..") ? { range: first } : { name: first };
  if (isTurns)
    ui.remark(`note: "${first}" names session ${nameSession(named.state)}. For the turn, write ${first}..${first}`);
  return { name: first };
}
