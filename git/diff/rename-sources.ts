import type { ObjectStore } from "../objects/store";
import { type Change, isContent } from "../snapshot/compare";
import { findRenames } from "./renames";

function asRemovalAndAddition({ path, from, to }: Change): Change[] {
  return [
    { path, from },
    { path, to },
  ];
}

/**
 * For each change that puts a renamed file in place, the change that took it from its old path. That path may have got
 * a new file since, and the new path may have held another: a file that keeps under half its content counts as replaced.
 */
export function renameSources(objects: ObjectStore, changes: readonly Change[]): Map<Change, Change> {
  const isModified = ({ from, to }: Change) => isContent(from) && isContent(to);
  const whole = changes.filter((change) => !isModified(change));
  const renames = findRenames(objects, whole, () => true);
  const paired = new Set([...renames].flat());
  const unpaired = whole.filter(({ path }) => !paired.has(path));
  const isReplaced = (change: Change) => findRenames(objects, asRemovalAndAddition(change), () => true).size === 0;
  // Comparing every modified file with its earlier self is only worth it if some file is still unaccounted for.
  const replaced = unpaired.length > 0 ? changes.filter(isModified).filter(isReplaced) : [];
  if (replaced.length > 0) {
    const rest = [...unpaired, ...replaced.flatMap(asRemovalAndAddition)];
    for (const [from, to] of findRenames(objects, rest, () => true)) renames.set(from, to);
  }

  const byPath = Map.groupBy([...whole, ...replaced], ({ path }) => path);
  const sources = new Map<Change, Change>();
  for (const [from, to] of renames) {
    const source = byPath.get(from)?.find((change) => isContent(change.from));
    const target = byPath.get(to)?.find((change) => isContent(change.to));
    if (source && target) sources.set(target, source);
  }
  return sources;
}
