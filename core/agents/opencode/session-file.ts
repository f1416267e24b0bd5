/** Recorded turns as a new session, in the format that `opencode import` reads. */

import { randomBytes } from "node:crypto";
import { preview } from "../../base/text";
import type { StoredTurn } from "../shared/adapter";
import type { Fields } from "../shared/fields";
import { rowsToResume } from "../shared/reader/resuming";
import { type Message, stemOf } from "./messages";
import { reader, storedMessages } from "./reader";
import { fromRow } from "./rows";

/**
 * Replaces the original worktree's path by `directory`. A model copies paths from its earlier calls, and would
 * otherwise write in the old worktree.
 */
function moved({ info, parts }: Message, directory: string): Message {
  // Outside a git repository, opencode's root is `/`.
  const from = info.path?.root === "/" ? info.path.cwd : info.path?.root;
  if (!from || from === directory) return { info, parts };
  const old = new RegExp(`(?<![\\w.-])${from.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![\\w-]|\\.\\w)`, "g");
  const move = <T>(value: T): T =>
    JSON.parse(JSON.stringify(value), (_, item) =>
      typeof item === "string" ? item.replace(old, () => directory) : item,
    );
  return {
    info: { ...info, path: move(info.path) },
    parts: parts.map((part) => (part.type === "reasoning" ? part : move(part))),
  };
}

/**
 * Anthropic's newer models accept thinking only after the very prompt, tools and messages that it was written after. A
 * rebuild cannot promise those: it lacks our briefings, and may have other paths and tools.
 */
export function withoutClaudesThinking(turn: StoredTurn): StoredTurn {
  const isClaudes = storedMessages(turn.rows).some(({ info }) => /claude/i.test(info.modelID ?? ""));
  return isClaudes ? { ...turn, keepsReasoning: false } : turn;
}

export interface SessionFile {
  info: Fields & { id: string };
  messages: Message[];
}

export function sessionFile(turns: readonly StoredTurn[], directory: string, agent = "opencode"): SessionFile {
  const now = Date.now();
  // Sessions are listed by id, which holds the time counted down.
  const time = (~(BigInt(now) << 12n) & 0xffff_ffff_ffffn).toString(16).padStart(12, "0");
  const sessionID = `ses_${time}${randomBytes(7).toString("hex")}`;
  const renamed = (id: string) => stemOf(id) + sessionID.slice(-10);
  const messages = rowsToResume(reader, turns)
    .map((row) => moved(fromRow(row), directory))
    .map(({ info, parts }) => ({
      info: { ...info, id: renamed(info.id), sessionID, parentID: info.parentID && renamed(info.parentID) },
      parts: parts.map((part) => ({
        ...part,
        id: renamed(part.id),
        sessionID,
        messageID: renamed(info.id),
        tail_start_id: typeof part.tail_start_id === "string" ? renamed(part.tail_start_id) : undefined,
        // The plugin's mark, which says that this conversation is recorded already.
        metadata: info.role === "user" ? { ...part.metadata, mendcode: sessionID } : part.metadata,
      })),
    }));
  const title = preview(turns[0]?.prompt ?? "", 60);
  // `opencode import` replaces `projectID`.
  const info = { id: sessionID, slug: "mendcode", projectID: "global", directory, title, version: `mendcode-${agent}` };
  return { info: { ...info, time: { created: now, updated: now } }, messages };
}
