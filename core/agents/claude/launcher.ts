import { homedir } from "node:os";
import { resolve } from "node:path";
import { lstatIfPresent, replaceFile } from "../../../git/disk";
import type { AgentLauncher, Place } from "../adapter";
import { rebuildRows } from "./rebuild";

const FOLDER_NAME_LIMIT = 200;
/** Every other built-in tool is left out. Those of MCP servers stay, and the hook denies them. */
const READ_ONLY_TOOLS = "--tools=Read,Glob,Grep,WebFetch,WebSearch";

function folderName(directory: string): string {
  const name = directory.replace(/[^A-Za-z0-9]/g, "-");
  if (name.length <= FOLDER_NAME_LIMIT) return name;
  let hash = 0;
  for (let at = 0; at < directory.length; at++) hash = (Math.imul(hash, 31) + directory.charCodeAt(at)) | 0;
  return `${name.slice(0, FOLDER_NAME_LIMIT)}-${Math.abs(hash).toString(36)}`;
}

/** Claude Code also opens a log from another directory's folder, but then gives its hooks a path that does not exist. */
export function logPath(nativeId: string, { directory, env }: Place): string {
  const config = env.CLAUDE_CONFIG_DIR || `${env.HOME || homedir()}/.claude`;
  return resolve(directory, config, "projects", folderName(directory), `${nativeId}.jsonl`);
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
