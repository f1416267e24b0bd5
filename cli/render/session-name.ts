import { unlessUserError } from "../../core/base/errors";
import { preview } from "../../core/base/text";
import type { SessionState } from "../../core/model/state";
import { Journal } from "../../core/store/journal";
import type { Repository } from "../../git/repository/repository";
import { cutWords } from "../terminal/text";
import { inert } from "../terminal/ui";

const TITLE_COLUMNS = 40;

/** `"Fix the login" (51c67f1c7873)`, or the id alone for a session that has neither a title nor a prompt. */
export function nameSession(state: Pick<SessionState, "id" | "title" | "firstPrompt">): string {
  // A backtick would pair with that of a command later in the message, which could then be broken.
  const title = cutWords(inert(preview(state.title ?? state.firstPrompt ?? "")).replaceAll("`", ""), TITLE_COLUMNS);
  return title ? `"${title}" (${state.id})` : state.id;
}

/** The same by id. A session that cannot be read has only its id. */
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
