/**
 * The forks that travel with a session. Blame credits a merged line to the fork's turn, and so needs the fork. A fork
 * whose conversation alone was merged has written no line, and stays where it is.
 */
import { liveTurns, type Session } from "../../model/state";
import type { ShareResult } from "./outcome";

/** The ids of the sessions whose files the live turns have merged, oldest merge first. */
export function mergedForks(session: Session): string[] {
  const ids = [...liveTurns(session)].reverse().flatMap(({ merged }) => merged?.session ?? []);
  return [...new Set(ids)];
}

/**
 * Shares the named sessions, then the forks that were merged into them, then those merged into these, and so on.
 * Nothing comes along with a session that was refused or left out.
 */
export function withMergedForks<Result extends ShareResult>(
  named: readonly string[],
  share: (ids: readonly string[]) => Result[],
  forksOf: (shared: Result) => string[],
): Result[] {
  const seen = new Set(named);
  const results = share(named);
  // The loop also reaches the results that it adds.
  for (const result of results) {
    if (result.status === "refused" || result.status === "deleted") continue;
    const forks = [...new Set(forksOf(result)).difference(seen)];
    for (const id of forks) seen.add(id);
    if (forks.length > 0) results.push(...share(forks).map((fork) => ({ ...fork, mergedInto: result.id })));
  }
  return results;
}
