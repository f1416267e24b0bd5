import { replaceFile } from "../../../git/base/disk";
import { dirname, nativePath } from "../../../git/platform/paths";
import { preview } from "../../base/text";
import type { AgentLauncher, StoredTurn } from "../shared/adapter";
import { restoredRows } from "../shared/reader/resuming";
import { isCompaction } from "./history";
import { chatsFolder, claimChatsFolder } from "./home";
import { historyBefore } from "./log";
import { reader } from "./reader";
import type { Message } from "./rows";

/** A message that was stored again, because its calls ended late, keeps its place. */
function messagesOf(turns: readonly StoredTurn[]): Message[] {
  const messages = new Map<string, Message>();
  for (const row of turns.flatMap((turn) => restoredRows(reader, turn))) {
    if (isCompaction(row)) messages.clear();
    for (const message of isCompaction(row) ? row.compacted : [row]) messages.set(message.id, message);
  }
  return [...messages.values()];
}

/**
 * Gemini CLI's `/resume` takes no id, and opens a list. This text in the title tells a rebuilt conversation from its
 * original.
 */
const listLabelOf = (nativeId: string) => `mendcode ${nativeId.slice(0, 4)}`;

export const launcher: AgentLauncher = {
  namesNewConversations: true,

  rebuild(turns, place) {
    const nativeId = crypto.randomUUID();
    const messages = messagesOf(turns);
    if (messages.length === 0) return { nativeId };
    const now = new Date().toISOString();
    const name = `session-${now.slice(0, 16).replace(":", "-")}-${nativeId.slice(0, 8)}.jsonl`;
    const log = `${chatsFolder(place) ?? claimChatsFolder(place)}/${name}`;
    const projectHash = Bun.CryptoHasher.hash("sha256", nativePath(place.directory), "hex");
    const summary = `${preview(turns[0]?.prompt ?? "", 40)} (${listLabelOf(nativeId)})`;
    const header = { sessionId: nativeId, projectHash, startTime: now, lastUpdated: now, kind: "main", summary };
    replaceFile(log, [header, ...messages].map((row) => `${JSON.stringify(row)}\n`).join(""), 0o600);
    return { nativeId, log };
  },

  // A log whose only prompt failed or was cancelled is empty again, and `--resume` refuses it.
  canContinue: ({ log }, place) =>
    log !== undefined && dirname(log) === chatsFolder(place) && historyBefore(log, Infinity).rows().length > 0,

  reloadLine: ({ nativeId, log }) => (log ? `/resume, and pick "${listLabelOf(nativeId)}"` : undefined),

  argv: ({ nativeId, log, isEmpty, readOnly }) => [
    "gemini",
    ...(nativeId ? [isEmpty || !log ? "--session-id" : "--resume", nativeId] : []),
    ...(readOnly ? ["--approval-mode", "plan"] : []),
  ],

  headless: async () => (await import("./headless")).headless,
};
