/** What the `session` commands print with `--json` after a change. Notes, tags and pull requests have queries. */

import type { Repository } from "../../git/repository/repository";
import type { SettleRules } from "../model/organisation";
import type { SessionDetails } from "../query/describe";
import { homeElsewhere } from "../store/sessions";

export interface TitleJson {
  session: string;
  title?: string;
  /** Only for a title by a model. False if the user renamed the session meanwhile. */
  applied?: boolean;
}

export interface PinnedJson {
  session: string;
  pinned: boolean;
}

export interface ArchivedJson {
  session: string;
  archivedAt?: number;
  reason?: string;
}

export interface RestoredJson {
  session: string;
  /** False if the session was not settled. */
  restored: boolean;
}

export interface SettleRulesJson {
  session: string;
  settleRules: SettleRules | null;
}

/** A deletion adds `dryRun`, or `deleted` and `hint`. */
export interface DeletionJson {
  session: string;
  /** Null, like `turns`, for a session that cannot be read. */
  title: string | null;
  turns: number | null;
  forks: string[];
  worktree?: string;
  unreadable: boolean;
  dryRun?: true;
  deleted?: true;
  hint?: string;
}

/** `details` is undefined for a session that cannot be read. */
export function deletionJson(repository: Repository, id: string, details: SessionDetails | undefined): DeletionJson {
  const { title = null, turns = null, forks = [] } = details ?? {};
  return { session: id, title, turns, forks, worktree: homeElsewhere(repository, id), unreadable: !details };
}
