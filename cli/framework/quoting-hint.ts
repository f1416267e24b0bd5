import { UserError } from "../../core/base/errors";
import { shellWords } from "../../core/base/shell-words";

/** In `--exec npm test`, the word `test` is taken for a session. If that is what was not found, the hint says so. */
export function withQuotingHint(error: unknown, words: readonly string[]): unknown {
  if (!(error instanceof UserError) || error.code !== "not_found" || !words.includes("--exec")) return error;
  const [program, next] = words.slice(words.indexOf("--exec") + 1);
  if (next === undefined || !error.message.includes(`"${next}"`)) return error;
  const hint = `If it is part of the command, use quotes: --exec ${shellWords([`${program} ${next}`])}. ${error.hint}`;
  return new UserError(error.code, error.message, hint);
}
