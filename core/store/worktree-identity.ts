/**
 * Tells a worktree from every other, in this clone or another. The identity lies in the worktree's git directory and
 * goes with it, so a new worktree at an old path, which git gives the old name, does not inherit it.
 */
import { readIfPresent, replaceFile } from "../../git/base/disk";
import type { Location } from "../../git/base/location";
import { type LockedWorkspace, shortId } from "./workspace";

const known = new WeakMap<Location, string>();

function identityFile({ gitDir }: Location): string {
  return `${gitDir}/mendcode-identity`;
}

/** Undefined until something has been recorded in the worktree. */
export function identityOf(location: Location): string | undefined {
  const identity = known.get(location) ?? readIfPresent(identityFile(location))?.toString().trim();
  if (identity) known.set(location, identity);
  return identity || undefined;
}

export function ensureIdentity({ repository: { location }, host }: LockedWorkspace): string {
  const existing = identityOf(location);
  if (existing) return existing;
  const identity = shortId(host);
  replaceFile(identityFile(location), `${identity}\n`);
  return identity;
}

/** Whether local state that was written with this identity is the worktree's own. Format 1 wrote none. */
export function hasIdentity(location: Location, identity: string | undefined): boolean {
  return identity === undefined || identity === identityOf(location);
}
