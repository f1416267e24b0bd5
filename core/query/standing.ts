import type { Repository } from "../../git/repository/repository";
import { type SessionSummary, summariesOf } from "../index/summaries";
import { GONE } from "../store/local";

/** What the board shows of a session beside its state. */
export interface Standing {
  /** The agent of its newest turn. */
  agent: string | null;
  /** The branch on which its newest own turn ended, or began if that still runs. */
  branch: string | null;
  /** Null if it has not run on this machine, or its worktree was removed. */
  worktree: string | null;
  /** How many turns `review` would cover. */
  unreviewed: number;
}

export function standingOf({ agents, branch, home, unreviewed }: SessionSummary): Standing {
  return {
    agent: agents.at(-1) ?? null,
    branch: branch ?? null,
    worktree: home && home.worktree !== GONE ? home.directory : null,
    unreviewed,
  };
}

/** By session id. A session whose turns cannot be read has none. */
export function standingsOf(repository: Repository, ids: readonly string[]): Map<string, Standing> {
  return new Map(summariesOf(repository, ids).map((summary) => [summary.id, standingOf(summary)]));
}
