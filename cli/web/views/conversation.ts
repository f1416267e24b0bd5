/** A conversation's items for the page. A call's input and output follow only when it is opened. */
import { preview } from "../../../core/base/text";
import type { Item } from "../../../core/model/transcript";
import { gist, noticeText } from "../../render/agent-text";
import { renderPrompt, renderReply } from "../../render/export/html-text";
import { attachmentNames } from "../../render/export/words";

type ItemContent =
  | { kind: "prompt" | "shell" | "reply"; html: string }
  | { kind: "call"; name: string; gist: string; status: string; isSubAgent: boolean }
  | { kind: "aside"; name: string; gist: string; text: string };

/** In `html`, all recorded text is escaped. */
export type ShownItem = { item: string; attachments: string[] } & ItemContent;

interface Surroundings {
  folders: readonly string[];
  isAtWork: boolean;
  protectedFilesOf(item: Item): string[];
}

function shownItem(item: Item, { folders, isAtWork, protectedFilesOf }: Surroundings): ShownItem {
  const { itemId, kind, text, source, tool, subAgent } = item;
  const common = { item: itemId, attachments: attachmentNames(item) };
  if (kind === "user_message")
    return { ...common, kind: source === "shell" ? "shell" : "prompt", html: renderPrompt(text).markup };
  if (kind === "agent_message") return { ...common, kind: "reply", html: renderReply(text).markup };
  if (kind === "tool") {
    // A log shows a call without a result the same way, whether it was cut off or is still at work.
    const status = isAtWork && !["completed", "failed", "cancelled"].includes(item.status) ? "running" : item.status;
    const name = preview(tool?.name ?? "tool");
    // The gist of an unknown tool is the start of its input, which may be a patch.
    const named = protectedFilesOf(item);
    const subject = gist(named.length > 0 ? { path: named.join(", ") } : tool?.input, folders);
    return { ...common, kind: "call", name, gist: subject, status, isSubAgent: Boolean(subAgent) };
  }
  const said = Bun.stripANSI(kind === "notice" ? noticeText(text) : text);
  return {
    ...common,
    kind: "aside",
    name: kind === "reasoning" ? "thinking" : preview(kind),
    gist: preview(said),
    text: said,
  };
}

export function shownItems(items: readonly Item[], surroundings: Surroundings): ShownItem[] {
  return items
    .filter(({ kind, text, attachments }) => kind === "tool" || text.trim() !== "" || attachments?.length)
    .map((item) => shownItem(item, surroundings));
}
