import { constants } from "node:fs";
import { CachedFolder } from "./cache-block";
import { kindOfMode } from "./folder";
import { type DefaultModes, USUAL_MODES } from "./snapshot";
import { modeOf } from "./stamp";
import type { Visit } from "./walk";

/**
 * The commonest permissions of each kind, so that few paths need to be listed as exceptions.
 * Cached folders count too: the same files must give the same `meta/` with or without a cache.
 */
export function commonestModes(top: Visit): DefaultModes {
  const counts = new Map<number, number>();
  const count = (mode: number, times = 1) => counts.set(mode, (counts.get(mode) ?? 0) + times);
  const tally = (node: Visit | CachedFolder): void => {
    if (node instanceof CachedFolder) {
      for (const [mode, times] of node.modes()) count(mode, times);
      return;
    }
    if (node !== top) count(modeOf(node.folder.stamp));
    for (const { stamp } of node.folder.files.values()) count(modeOf(stamp));
    for (const child of node.children) tally(child);
  };
  tally(top);
  const defaults = { ...USUAL_MODES };
  for (const [mode] of [...counts].sort(([a, timesA], [b, timesB]) => timesA - timesB || a - b)) {
    const kind = kindOfMode(mode);
    if (kind) defaults[kind] = (mode & ~constants.S_IFMT).toString(8);
  }
  return defaults;
}
