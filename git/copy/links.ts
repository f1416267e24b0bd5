import { resolveLinks } from "../base/disk";
import { isWithin } from "../base/paths";
import { basename, dirname, isAbsolute, join, relative, resolve } from "../platform/paths";

/** The roots of the checkout that is copied, and of the one that gets the copies. Neither has a link in it. */
export interface Checkouts {
  from: string;
  to: string;
}

/**
 * What a copy of the link at `path` has to say. One that led into the old checkout leads to the same place in the new
 * one, or writing through it would change the old. Any other leads where it did.
 */
export function retarget({ from, to }: Checkouts, path: string, target: string): string {
  const folder = dirname(`/${path}`).slice(1);
  const staysInside = !isAbsolute(target) && !isWithin(join(folder, target), "..");
  if (staysInside) return target;
  const named = resolve(from, folder, target);
  // The old checkout may be named through a link, as `/tmp` is one on macOS.
  const inside = [named, join(resolveLinks(dirname(named)), basename(named)), resolveLinks(named)].find((place) =>
    isWithin(place, from),
  );
  if (inside === undefined) return resolve(to, folder, target) === named ? target : named;
  const moved = join(to, relative(from, inside));
  return isAbsolute(target) ? moved : relative(join(to, folder), moved) || ".";
}
