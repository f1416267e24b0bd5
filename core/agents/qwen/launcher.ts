import { lstatIfPresent, replaceFile } from "../../../git/base/disk";
import { nativePath } from "../../../git/platform/paths";
import type { AgentLauncher } from "../shared/adapter";
import { rowsToResume } from "../shared/reader/resuming";
import { reader } from "./reader";
import { logPath } from "./settings";

export const launcher: AgentLauncher = {
  namesNewConversations: true,

  rebuild(turns, place) {
    const nativeId = crypto.randomUUID();
    const rows = rowsToResume(reader, turns);
    if (rows.length === 0) return { nativeId };
    const log = logPath(nativeId, place);
    // Qwen Code takes a log whose `cwd` is another folder for another project's.
    const lines = rows.map((row, position) => {
      const parentUuid = rows[position - 1]?.uuid ?? null;
      return `${JSON.stringify({ ...row, parentUuid, sessionId: nativeId, cwd: nativePath(place.directory) })}\n`;
    });
    replaceFile(log, lines.join(""), 0o600);
    return { nativeId, log };
  },

  canContinue: ({ nativeId }, place) => Boolean(lstatIfPresent(logPath(nativeId, place))?.size),

  argv: ({ nativeId, log, readOnly }) => [
    "qwen",
    ...(nativeId ? [log ? "--resume" : "--session-id", nativeId] : []),
    ...(readOnly ? ["--approval-mode", "plan"] : []),
  ],

  // An empty conversation has no log to load, and `/clear` would start another session.
  reloadLine: ({ nativeId, log }) => log && `/resume ${nativeId}`,

  headless: async () => (await import("./headless")).headless,
};
