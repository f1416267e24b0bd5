/** Git's own log of where a ref has been. It is only ever read. */

/** One move of a ref. `action` is what git wrote about it, such as `pull: Fast-forward`. */
export interface ReflogEntry {
  /** Absent before the first commit. */
  from?: string;
  to: string;
  action: string;
}

/** The text of a file under `logs/`, oldest entry first. */
export function parseReflog(text: string): ReflogEntry[] {
  const lines = text.matchAll(/^([0-9a-f]{40,64}) ([0-9a-f]{40,64}) [^\t\n]*\t?(.*)$/gm);
  return Array.from(lines, ([, from = "", to = "", action = ""]) => ({
    from: /^0+$/.test(from) ? undefined : from,
    to,
    action,
  }));
}
