import type { Repository } from "../../git/repository/repository";
import { nameUpToFive, UserError } from "../base/errors";
import { JOURNALS, SESSIONS } from "./journal";

export const OUR_REFS = "refs/mendcode/";

/** A remote's journals, while they are checked. They are written under the lock of sharing, not the repository's. */
export const INCOMING = `${OUR_REFS}incoming/`;

export function ourTips({ refs }: Repository): string[] {
  return [...refs.list(OUR_REFS).values()].filter((id) => id !== undefined);
}

export function brokenRefs({ refs, objects }: Repository): string[] {
  const ours = refs.list(OUR_REFS);
  return [...ours].flatMap(([name, id]) => {
    if (!id || !objects.find(id)) return [name];
    return name.startsWith(SESSIONS) && !ours.has(JOURNALS + name.slice(SESSIONS.length)) ? [name] : [];
  });
}

/**
 * Call it before deleting objects. The objects of a damaged ref look unused, but `doctor --fix` can find them again.
 */
export function requireSoundRefs(repository: Repository): void {
  const broken = brokenRefs(repository);
  if (broken.length === 0) return;
  throw new UserError(
    "damaged",
    `Nothing is deleted while these refs are damaged or lack their journal: ${nameUpToFive(broken)}.`,
    "Run `mendcode doctor --fix`. To give up what it cannot mend, delete those refs.",
  );
}
