import { preview } from "../../core/base/text";
import type { Item } from "../../core/model/transcript";
import { ownName } from "../../core/store/attachments";
import type { FilePatch } from "../../git/diff/patch";
import { indent, showBytes } from "../terminal/text";
import { inert } from "../terminal/ui";
import { wrapCode, wrapWords } from "../terminal/wrap-words";
import { gist, isCommand, noticeText, resultText, withoutFolders } from "./agent-text";
import { clipLine, type DiffStyle, leftOut, showCallPatches, showRequestedEdit } from "./call-diff";

const SHOWN_LINES = 8;

export interface ConversationStyle extends DiffStyle {
  /** The ids of the tool calls. A call carries its place here as its number, which `undo --part` takes. */
  calls?: readonly string[];
  /** What a call changed. Absent if the turn's files were not recorded call by call. */
  patchesOf?: (call: string) => readonly FilePatch[];
  /** Paths under these are shown as relative ones. */
  folders?: readonly string[];
  /** The items are a sub-agent's, whose prompts are not the user's. */
  isDelegated?: boolean;
}

function indented(text: string): string[] {
  return text.trim() ? indent(inert(Bun.stripANSI(text))) : [];
}

/** A prompt or a reply. Its fenced code is not wrapped, so that it can be copied. */
function messageLines(text: string, { width }: ConversationStyle): string[] {
  let isCode = false;
  return indented(text).flatMap((line) => {
    if (/^\s*```/.test(line)) isCode = !isCode;
    return isCode ? [line] : wrapWords(line, width);
  });
}

/** Tool output, reasoning or a notice: its first lines, or with `full` all of it as it was recorded. */
function asideLines(text: string, { colors, width, full, folders = [] }: ConversationStyle): string[] {
  const all = indented(full ? text : withoutFolders(text, folders));
  const shown = full ? all : all.slice(0, SHOWN_LINES).map(clipLine);
  if (shown.length < all.length) shown.push(`  ${leftOut(all.length - shown.length, "line")}`);
  return shown.flatMap((line) => wrapCode("", line, width)).map((line) => colors.dim(line));
}

function editLines({ itemId, status, tool }: Item, style: ConversationStyle): string[] {
  if (style.patchesOf) return [...showCallPatches(style.patchesOf(itemId), style)];
  return status === "completed" && !style.namesOnly ? showRequestedEdit(tool?.input, style) : [];
}

function attachmentLines({ attachments = [] }: Item, { colors, width }: ConversationStyle): string[] {
  return attachments.flatMap((file) =>
    wrapWords(colors.dim(inert(`  attached: ${ownName(file)} (${file.mime}, ${showBytes(file.bytes)})`)), width),
  );
}

/** The pieces of a call, in the order in which they are printed. */
export interface CallParts {
  /** Its number and its tool. */
  name: string;
  /** Its name and the gist of its input, followed by `remark`. */
  title(remark: string): string[];
  /** Empty for a call that succeeded. */
  status: string;
  input: string[];
  output: string[];
  edit: string[];
  attached: string[];
}

export function callParts(item: Item, style: ConversationStyle): CallParts {
  const { itemId, status, tool, text } = item;
  const { colors, width, full, folders, calls = [] } = style;
  const number = `[${calls.indexOf(itemId) + 1}] `;
  const name = colors.cyan(number + inert(preview(tool?.name ?? "tool")));
  const subject = inert(gist(tool?.input, folders));
  const edit = editLines(item, style);
  // An editing tool answers only that it has made the edit. A command's output is worth reading beside its diff.
  const isToldByDiff = !full && edit.length > 0 && status === "completed" && !isCommand(tool?.input);
  const paint = status === "running" ? colors.yellow : colors.red;
  return {
    name,
    title: (remark) => wrapWords(`${name} ${subject}${remark && ` ${remark}`}`, width, number.length),
    status: status === "completed" ? "" : paint(`(${inert(preview(status))})`),
    input: full ? indented(JSON.stringify(tool?.input, null, 2) ?? "") : [],
    output: isToldByDiff ? [] : asideLines(full ? text : resultText(item), style),
    edit,
    attached: attachmentLines(item, style),
  };
}

function callLines(item: Item, style: ConversationStyle): string[] {
  const { title, status, input, output, edit } = callParts(item, style);
  return [...title(status), ...input, ...output, ...edit];
}

/** The lines are already wrapped to `width`. */
export function showConversation(items: readonly Item[], style: ConversationStyle): string[] {
  const { bold, dim } = style.colors;
  const calls = style.calls ?? items.filter(({ kind }) => kind === "tool").map(({ itemId }) => itemId);
  const linesOf = (item: Item): string[] => {
    const { kind, text, source } = item;
    if (kind === "tool") return callLines(item, { ...style, calls });
    if (kind === "agent_message") return [bold("Agent"), ...messageLines(text, style)];
    if (kind === "user_message" && style.isDelegated) return [bold("Task"), ...messageLines(text, style)];
    if (kind === "user_message")
      return [bold(source === "shell" ? "You, in the shell" : "You"), ...messageLines(text, style)];
    return [
      dim(inert(preview(kind))),
      ...asideLines(kind === "notice" && !style.full ? noticeText(text) : text, style),
    ];
  };
  return items.flatMap((item) => ["", ...linesOf(item), ...attachmentLines(item, style)]);
}
