import { lstatIfPresent, replaceFile } from "../../../git/base/disk";
import type { AgentLauncher, Place } from "../shared/adapter";
import { folderName, projectsFolder } from "./folders";
import { rebuildRows } from "./rebuild";

/** Every other built-in tool is left out. Those of MCP servers stay, and the hook denies them. */
const READ_ONLY_TOOLS = "--tools=Read,Glob,Grep,WebFetch,WebSearch";

/** Claude Code also opens a log from another directory's folder, but then gives its hooks a path that does not exist. */
export function logPath(nativeId: string, place: Place): string {
  return `${projectsFolder(place)}/${folderName(place.directory)}/${nativeId}.jsonl`;
}

export const launcher: AgentLauncher = {
  namesNewConversations: true,

  rebuild(turns, place) {
    const nativeId = crypto.randomUUID();
    const rows = rebuildRows(turns);
    if (rows.length === 0) return { nativeId };
    const log = logPath(nativeId, place);
    const lines = rows.map((row) => `${JSON.stringify({ ...row, sessionId: nativeId, cwd: place.directory })}\n`);
    replaceFile(log, lines.join(""), 0o600);
    return { nativeId, log };
  },

  canContinue: ({ nativeId }, place) => Boolean(lstatIfPresent(logPath(nativeId, place))?.size),

  argv: ({ nativeId, log, readOnly }) => [
    "claude",
    ...(nativeId ? [log ? "--resume" : "--session-id", nativeId] : []),
    ...(readOnly ? [READ_ONLY_TOOLS] : []),
  ],

  // An empty conversation has no log to load, and `/clear` would start another session.
  reloadLine: ({ nativeId, log }) => log && `/resume ${nativeId}`,

  headless: async () => (await import("./headless")).headless,
};
