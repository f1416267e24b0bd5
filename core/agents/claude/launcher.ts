import { appendFileSync } from "node:fs";
import { lstatIfPresent, replaceFile } from "../../../git/base/disk";
import { nativePath } from "../../../git/platform/paths";
import type { AgentLauncher, Place } from "../shared/adapter";
import { fieldsOf } from "../shared/fields";
import { readLogLines } from "../shared/log-lines";
import { folderName, projectsFolder } from "./folders";
import { readOriginal } from "./original";
import { rebuildRows } from "./rebuild";

/** Turns every other built-in tool off. The tools of MCP servers stay available, so our hook denies those. */
const READ_ONLY_TOOLS = "--tools=Read,Glob,Grep,WebFetch,WebSearch";
const MODE_FLAG = "--permission-mode";
/** A stored row may come from anyone's clone, and its id becomes part of a path. */
const NATIVE_ID = /^[\w-]{1,64}$/;

/**
 * A log has to be in its own directory's folder. Claude Code would open it from another, but would then give its hooks
 * a path that does not exist.
 */
export function logPath(nativeId: string, place: Place): string {
  return `${projectsFolder(place)}/${folderName(place.directory)}/${nativeId}.jsonl`;
}

export const launcher: AgentLauncher = {
  namesNewConversations: true,

  rebuild(turns, place, { readOnly }) {
    const nativeId = crypto.randomUUID();
    // The set-up in a log would bring back the tools that write.
    const readLog = (id: string) => (!readOnly && NATIVE_ID.test(id) ? readOriginal(logPath(id, place)) : []);
    const rows = rebuildRows(turns, readLog);
    if (rows.length === 0) return { nativeId };
    const log = logPath(nativeId, place);
    const lines = rows.map(
      (row) => `${JSON.stringify({ ...row, sessionId: nativeId, cwd: nativePath(place.directory) })}\n`,
    );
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

  noteOnReopening(nativeId, place, content) {
    const log = logPath(nativeId, place);
    const last = readLogLines(log, undefined)?.lines.findLast(({ value }) => fieldsOf(value).uuid !== undefined);
    if (!last) return false;
    const { uuid: parentUuid, sessionId, cwd } = fieldsOf(last.value);
    const notice = { type: "system", subtype: "informational", level: "warning", content };
    const row = { ...notice, uuid: crypto.randomUUID(), parentUuid, sessionId, cwd, timestamp: new Date().toJSON() };
    appendFileSync(log, `${JSON.stringify(row)}\n`);
    return true;
  },

  argsInMode(args, mode) {
    const isOldMode = (word: string, at: number) => word.startsWith(MODE_FLAG) || args[at - 1] === MODE_FLAG;
    // This flag would win over the mode. The other only lets the user choose it again.
    const offered = (word: string) => word.replace(/^--(?=dangerously-skip-permissions$)/, "--allow-");
    return [...args.filter((word, at) => !isOldMode(word, at)).map(offered), `${MODE_FLAG}=${mode}`];
  },

  headless: async () => (await import("./headless")).headless,
};
