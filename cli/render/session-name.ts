import { unlessUserError } from "../../core/base/errors";
import { nameSession } from "../../core/model/session-name";
import { Journal } from "../../core/store/journal";
import type { Repository } from "../../git/repository/repository";

/** A session that cannot be read has only its id. */
export function nameSessionById(repository: Repository, id: string): string {
  const journal = unlessUserError(() => Journal.open(repository, id));
  return journal ? nameSession(journal.state) : id;
}

/** Adds titles to an error's message, which has ids alone in JSON. Commands in backticks stay as they are. */
export function withTitles(repository: Repository, message: string): string {
  return message.replace(/`[^`]*`|(?<=\b(?:session|fork) )[0-9a-f]{12}\b/gi, (found) =>
    found.startsWith("`") ? found : nameSessionById(repository, found),
  );
}
