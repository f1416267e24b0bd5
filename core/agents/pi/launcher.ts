import * as z from "zod/mini";
import { lstatIfPresent, replaceFile } from "../../../git/base/disk";
import type { AgentLauncher, StoredTurn } from "../shared/adapter";
import { sessionsFolder } from "./folders";
import { type Block, mapBlocks, OMITTED, parseRow, type Row } from "./rows";

const FORMAT_VERSION = 3;
const HEADER_BYTES = 16 << 10;
const READ_ONLY = ["--tools", "read,grep,find,ls", "--no-mcp"];

function attach(block: Block, turn: StoredTurn): Block {
  if (block.type !== "attachment") return block;
  const data = turn.attachment(block.name ?? "")?.toString("base64");
  return data ? { type: "image", data, mimeType: block.mimeType } : { type: "text", text: "[image no longer stored]" };
}

/** One chain of entries. They keep their ids, by which prompts, compactions and context edits are known. */
function entriesOf(turns: readonly StoredTurn[], timestamp: string): Row[] {
  const rows = new Map<string, Row>();
  const starts = new Set<string>();
  for (const turn of turns) {
    for (const row of turn.rows.flatMap((value) => parseRow(value) ?? [])) {
      if (row.type === "compaction") {
        const start = row.firstKeptEntryId ?? row.id;
        // A compaction names the first entry that it keeps. If that entry is missing, pi would drop all that was meant
        // to be kept, so the compaction is left out.
        if (!turn.keepsCompaction || !(start === row.id || rows.has(start))) continue;
        starts.add(start);
      }
      rows.set(
        row.id,
        mapBlocks(row, (block) => attach(block, turn)),
      );
    }
  }
  return [...rows.values()]
    .filter(({ type, id }) => type !== OMITTED || starts.has(id))
    .map((row) => (row.type === OMITTED ? { type: "custom", customType: "mendcode-gap", id: row.id, timestamp } : row))
    .map((row, position, all) => ({ ...row, parentId: all[position - 1]?.id ?? null }));
}

export const launcher: AgentLauncher = {
  namesNewConversations: true,
  reloadsItself: true,

  rebuild(turns, { directory, env }) {
    const nativeId = Bun.randomUUIDv7();
    const timestamp = new Date().toISOString();
    const log = `${sessionsFolder(directory, env)}/${timestamp.replace(/[:.]/g, "-")}_${nativeId}.jsonl`;
    const header = { type: "session", version: FORMAT_VERSION, id: nativeId, timestamp, cwd: directory };
    const lines = [header, ...entriesOf(turns, timestamp)].map((row) => `${JSON.stringify(row)}\n`);
    replaceFile(log, lines.join(""), 0o600);
    return { nativeId, log };
  },

  // pi works in the directory that the header names, wherever it is started.
  async canContinue({ log }, { directory }) {
    if (!log || !lstatIfPresent(log)?.isFile()) return false;
    const [header] = Bun.JSONL.parseChunk(await Bun.file(log).slice(0, HEADER_BYTES).text()).values;
    return z.object({ cwd: z.literal(directory) }).safeParse(header).success;
  },

  argv: ({ log, readOnly }) => ["pi", ...(log ? ["--session", log] : []), ...(readOnly ? READ_ONLY : [])],

  // Our extension rewinds the conversation when it sees `rewindBefore` in the answer, and tells the user if it could
  // not.
  rewind: () => true,

  headless: async () => (await import("./headless")).headless,
};
