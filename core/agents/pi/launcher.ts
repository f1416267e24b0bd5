import * as z from "zod/mini";
import { lstatIfPresent, replaceFile } from "../../../git/base/disk";
import { nativePath } from "../../../git/platform/paths";
import type { AgentLauncher, StoredTurn } from "../shared/adapter";
import { startOfLog } from "../shared/log-lines";
import { readLogRows } from "../shared/log-rows";
import { rowsToResume } from "../shared/reader/resuming";
import { sessionsFolder } from "./folders";
import { reader } from "./reader";
import { OMITTED, parseRow, type Row } from "./rows";

const FORMAT_VERSION = 3;
const HEADER_BYTES = 16 << 10;
const READ_ONLY = ["--tools", "read,grep,find,ls", "--no-mcp"];

/**
 * History lacks pi's system prompt and tools, which pi logs as messages, and once more in each compaction. Without them
 * pi sends its prompt after the old turns, whose thinking the API then drops. So they are taken from the log, by id.
 */
function setUpIn(log: string | undefined): (row: Row) => Row {
  const logged = (log && readLogRows(parseRow, log, startOfLog(log))?.rows) || [];
  const originals = new Map(logged.map(({ row }) => [row.id, row]));
  return (row) => {
    const original = originals.get(row.id);
    if (row.type === "compaction") return { ...row, systemMessage: original?.systemMessage };
    return row.type === OMITTED && original?.message?.role === "system" ? original : row;
  };
}

/** One chain of entries. They keep their ids, by which prompts, compactions and context edits are known. */
function entriesOf(turns: readonly StoredTurn[], timestamp: string, latestLog: string | undefined): Row[] {
  const rows = new Map<string, Row>();
  const starts = new Set<string>();
  for (const row of rowsToResume(reader, turns)) {
    if (row.type === "compaction") {
      const start = row.firstKeptEntryId ?? row.id;
      // A compaction names the first entry that it keeps. If that entry is missing, pi would drop all that was meant
      // to be kept, so the compaction is left out.
      if (start !== row.id && !rows.has(start)) continue;
      starts.add(start);
    }
    rows.set(row.id, row);
  }
  return [...rows.values()]
    .map(setUpIn(latestLog))
    .filter(({ type, id }) => type !== OMITTED || starts.has(id))
    .map((row) => (row.type === OMITTED ? { type: "custom", customType: "mendcode-gap", id: row.id, timestamp } : row))
    .map((row, position, all) => ({ ...row, parentId: all[position - 1]?.id ?? null }));
}

export const launcher: AgentLauncher = {
  namesNewConversations: true,
  reloadsItself: true,

  rebuild(turns, { directory, env }, { latestLog }) {
    const nativeId = Bun.randomUUIDv7();
    const timestamp = new Date().toISOString();
    const log = `${sessionsFolder(directory, env)}/${timestamp.replace(/[:.]/g, "-")}_${nativeId}.jsonl`;
    const header = { type: "session", version: FORMAT_VERSION, id: nativeId, timestamp, cwd: nativePath(directory) };
    const lines = [header, ...entriesOf(turns, timestamp, latestLog)].map((row) => `${JSON.stringify(row)}\n`);
    replaceFile(log, lines.join(""), 0o600);
    return { nativeId, log };
  },

  // pi works in the directory that the header names, wherever it is started.
  async canContinue({ log }, { directory }) {
    if (!log || !lstatIfPresent(log)?.isFile()) return false;
    const [header] = Bun.JSONL.parseChunk(await Bun.file(log).slice(0, HEADER_BYTES).text()).values;
    return z.object({ cwd: z.literal(nativePath(directory)) }).safeParse(header).success;
  },

  argv: ({ log, readOnly }) => ["pi", ...(log ? ["--session", log] : []), ...(readOnly ? READ_ONLY : [])],

  // Our extension rewinds the conversation when it sees `rewindBefore` in the answer, and tells the user if it could
  // not.
  rewind: () => true,

  headless: async () => (await import("./headless")).headless,
};
