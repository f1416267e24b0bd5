/**
 * A query reads history and never changes it: this folder lies below `core/record/`, where the lock is taken. It may
 * fill caches, such as the search index.
 *
 * Each `query…` function returns the plain data that a command's `--json` prints. If the text for people needs more,
 * such as the lines of a diff, that data is in the field `json`, with the rest beside it.
 */

import type { Repository } from "../../git/repository/repository";
import type { Journal } from "../store/journal";
import { findSessionId, requireSession } from "../store/sessions";

/**
 * A session as it is stored, by id, id prefix or title. With no name, this worktree's current session.
 * To put right what a crash left first, use `repairAndOpen`.
 */
export function findSession(repository: Repository, name: string | undefined): Journal {
  return requireSession(repository, findSessionId(repository, name));
}
