import { replaceFile } from "../../../git/base/disk";
import { nativePath } from "../../../git/platform/paths";
import { preview } from "../../base/text";
import type { AgentLauncher, StoredTurn } from "../shared/adapter";
import { fieldsOf, listOf } from "../shared/fields";
import { rowsToResume } from "../shared/reader/resuming";
import { compactionOf, logOf, manifestOf, readDocument } from "./files";
import { reader } from "./reader";
import { COMPACTION, type Row } from "./rows";

/** Cline's `/history` takes no id, and opens a list. This text in the title tells a rebuilt conversation there. */
const listLabelOf = (nativeId: string) => `mendcode ${nativeId.slice(-5)}`;

function writeDocument(file: string, fields: object): void {
  replaceFile(file, `${JSON.stringify({ version: 1, ...fields }, null, 2)}\n`, 0o600);
}

/** With no hash of the messages that it stands for, Cline matches a compaction by their count and the last one's id. */
function compactionIn(rows: readonly Row[]): object | undefined {
  const place = rows.findLastIndex(({ role }) => role === COMPACTION);
  const covered = rows.slice(0, Math.max(0, place)).filter(({ role }) => role !== COMPACTION);
  const byId = new Map<unknown, Row>(covered.map((row) => [row.id, row]));
  const last = covered.at(-1);
  const messages = rows[place]?.content.flatMap(({ id, message }) => message ?? byId.get(id) ?? []);
  return last && { source_message_count: covered.length, source_last_message_key: `id:${last.id}`, messages };
}

function manifestFor(
  turns: readonly StoredTurn[],
  messages: readonly Row[],
  nativeId: string,
  directory: string,
): object {
  // Cline demands these two, and goes on with the user's current model whatever they are.
  const { provider = "unknown", id: model = "unknown" } = fieldsOf(
    messages.findLast((row) => row.modelInfo)?.modelInfo,
  );
  const prompt = preview(turns[0]?.prompt ?? "", 40);
  return {
    session_id: nativeId,
    source: "cli",
    pid: 0,
    status: "completed",
    interactive: true,
    provider,
    model,
    cwd: directory,
    workspace_root: directory,
    enable_tools: true,
    enable_spawn: true,
    enable_teams: true,
    prompt,
    metadata: { title: `${prompt} (${listLabelOf(nativeId)})` },
  };
}

export const launcher: AgentLauncher = {
  rebuild(turns, { directory, env }) {
    const nativeId = `${Date.now()}_${crypto.randomUUID().slice(0, 5)}`;
    const now = new Date().toISOString();
    const log = logOf(nativeId, env);
    const rows = rowsToResume(reader, turns);
    const messages = rows.filter(({ role }) => role !== COMPACTION);
    const compaction = compactionIn(rows);
    writeDocument(log, { updated_at: now, agent: "lead", sessionId: nativeId, messages });
    if (compaction) writeDocument(compactionOf(log), { updated_at: now, conversation_id: nativeId, ...compaction });
    // Last, since Cline lists the conversation once this is there.
    const manifest = manifestFor(turns, messages, nativeId, nativePath(directory));
    writeDocument(manifestOf(log), { ...manifest, started_at: now, messages_path: log });
    return { nativeId, log };
  },

  canContinue: ({ nativeId, log }, { directory, env }) =>
    log === logOf(nativeId, env) &&
    readDocument(manifestOf(log)).workspace_root === nativePath(directory) &&
    listOf(readDocument(log).messages).length > 0,

  reloadLine: ({ nativeId }) => `/history, and pick "${listLabelOf(nativeId)}"`,

  argv: ({ nativeId, isEmpty, readOnly }) => [
    "cline",
    ...(nativeId && !isEmpty ? ["--id", nativeId] : []),
    ...(readOnly ? ["--plan"] : []),
  ],

  headless: async () => (await import("./headless")).headless,
};
