/** Which sessions a listing should settle or remove. Deciding needs only a summary, not the journal. */
import { DAY_MS } from "../../git/base/time";
import type { SessionSummary } from "../index/summaries";
import type { SessionState } from "../model/state";

/** Why the session's own rules would settle it now, if they would. Whether it is at work is for the caller to check. */
export function dueReason({ state, workedAt }: SessionSummary, now: number): string | undefined {
  const { settleRules: rules, pullRequest } = state;
  if (!rules || state.archived || state.pinned || state.wasRestored) return undefined;
  if (rules.pullRequestClosed && pullRequest && pullRequest.state !== "open")
    return `pull request #${pullRequest.number} was ${pullRequest.state}`;
  const { idleDays } = rules;
  if (idleDays === undefined || now - workedAt < idleDays * DAY_MS) return undefined;
  return `idle for ${idleDays} ${idleDays === 1 ? "day" : "days"}`;
}

/** The session was started but never used: it has no turn, no fork and nothing that the user attached. */
export function isEmpty({ events, isKept }: SessionState): boolean {
  return events === 1 && !isKept;
}

/** Empty for a day or more. A younger empty session may be about to get its first turn. */
export function isLeftOver(state: SessionState, now: number): boolean {
  return isEmpty(state) && now - state.updatedAt >= DAY_MS;
}
