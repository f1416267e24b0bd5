/** Tells what setting agents up has left in a worktree from the work that was done there. */

import { parse } from "jsonc-parser";
import { isWithin } from "../../git/base/paths";
import type { ObjectStore } from "../../git/objects/store";
import { type Change, isContent, touchesContent } from "../../git/snapshot/compare";
import type { SnapshotEntry } from "../../git/snapshot/view";
import { ADAPTERS } from "../agents/registry";
import { isOurServer } from "../agents/shared/mcp-entry";

const OUR_HOOK = /^test -x .* \|\| exit 0; exec .* hook \w+/;

/** Undefined for what holds nothing else. */
function withoutOurs(value: unknown, key = ""): unknown {
  if (typeof value !== "object" || value === null) return value;
  if ("hooks" in value && Array.isArray(value.hooks) && value.hooks.every((hook) => OUR_HOOK.test(hook?.command)))
    return undefined;
  const entries = Object.entries(value);
  const kept = entries
    .filter(([name, inner]) => !(name === "mendcode" && isOurServer(inner)))
    .map(([name, inner]) => [name, withoutOurs(inner, name)])
    .filter(([, inner]) => inner !== undefined);
  // An empty list can be a rule, as one of the tools that are allowed is.
  if (kept.length === 0 && (entries.length > 0 || /^(?:$|hooks$|mcp)/.test(key))) return undefined;
  return Array.isArray(value) ? kept.map(([, inner]) => inner) : Object.fromEntries(kept);
}

function settingsIn(objects: ObjectStore, path: string, entry: SnapshotEntry | undefined): unknown {
  const text = isContent(entry) ? objects.read(entry.id, "blob").toString() : "";
  try {
    return path.endsWith(".toml") ? Bun.TOML.parse(text) : parse(text);
  } catch {
    return text;
  }
}

/** A folder that only holds files which git is told to exclude, or settings that differ by our entries alone. */
export function isSetupChange(objects: ObjectStore, change: Change): boolean {
  const { path, from, to } = change;
  const agents = ADAPTERS.map(({ projectFiles }) => projectFiles);
  if (!touchesContent(change)) return agents.some(({ folder }) => isWithin(path, folder));
  if (!agents.some(({ sharedSettings }) => sharedSettings?.test(path))) return false;
  const before = settingsIn(objects, path, from);
  const after = settingsIn(objects, path, to);
  return !Bun.deepEquals(before, after) && Bun.deepEquals(withoutOurs(before), withoutOurs(after));
}
