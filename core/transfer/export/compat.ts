/** `mendcode-session@1` with none of our additions, for the other tool that reads it. Fields are named one by one. */
import type { DocumentItem } from "../../model/session-document";
import { ownName } from "../../store/attachments";
import type { Header } from "./session";
import type { ExportedTurn } from "./turn";

export function compatHeader({ format, sessionId, title, directory, exportedAt, sanitized }: Header): Header {
  // There is no field to mark a sanitized copy, and it must not pass for the session itself.
  return { format, sessionId: sanitized ? `${sessionId}:sanitized` : sessionId, title, directory, exportedAt };
}

function compatItem({ itemId, kind, text, status, tool, source, attachments, truncated }: DocumentItem): DocumentItem {
  return {
    itemId,
    kind,
    text,
    status: status === "completed" ? "ok" : status,
    tool: typeof tool === "object" ? tool.name : tool,
    source,
    attachments: attachments?.map((file) => ({ name: ownName(file), mime: file.mime, bytes: file.bytes })),
    truncated,
  };
}

export function compatTurn({ turnId, at, outcome, error, items }: ExportedTurn): ExportedTurn {
  return { turnId, at, outcome, error, items: items.map(compatItem) };
}
