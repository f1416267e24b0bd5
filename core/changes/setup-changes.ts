/**
 * Recognises the changes that installing our hooks makes in a worktree, so that they are not taken for a turn's work.
 */

import { parse } from "jsonc-parser";
import { isWithin } from "../../git/base/paths";
import type { ObjectStore } from "../../git/objects/store";
import { type Change, isContent, touchesContent } from "../../git/snapshot/compare";
import type { SnapshotEntry } from "../../git/snapshot/view";
import { AGENTS } from "../agents/registry";
import { isOurServer } from "../agents/shared/mcp-entry";

const OUR_HOOK = /^(?:test -x .* \|\| exit 0; exec .*|.*mendcode\S*) hook \w+/;

/** Parsed settings without our hooks and our MCP server. Undefined if nothing else is left. */
function withoutOurs(value: unknown, key = ""): unknown {
  if (typeof value !== "object" || value === null) return value;
  if ("hooks" in value && Array.isArray(value.hooks) && value.hooks.every((hook) => OUR_HOOK.test(hook?.command)))
    return undefined;
  if ("command" in value && OUR_HOOK.test(String(value.command))) return undefined;
  const entries = Object.entries(value);
  const kept = entries
    .filter(([name, inner]) => !(name === "mendcode" && isOurServer(inner)))
    .map(([name, inner]) => [name, withoutOurs(inner, name)])
    .filter(([, inner]) => inner !== undefined);
  // What was empty before stays, unless it is the top level or a section for hooks or servers. An empty list of allowed
  // tools, for example, is a rule.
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

/**
 * True for an agent's folder that appeared or went with no file that git sees, and for settings that differ only by our
 * entries.
 */
export function isSetupChange(objects: ObjectStore, change: Change): boolean {
  const { path, from, to } = change;
  const agents = AGENTS.map(({ projectFiles }) => projectFiles);
  if (!touchesContent(change)) return agents.some(({ folder }) => isWithin(path, folder) || isWithin(folder, path));
  if (!agents.some(({ sharedSettings }) => sharedSettings?.test(path))) return false;
  const before = settingsIn(objects, path, from);
  const after = settingsIn(objects, path, to);
  return !Bun.deepEquals(before, after) && Bun.deepEquals(withoutOurs(before), withoutOurs(after));
}
