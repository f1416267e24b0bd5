/** A turn's messages and tool calls, wrapped to a pane. */

import { preview } from "../../core/base/text";
import type { Item, SubAgentLog } from "../../core/model/transcript";
import { ownName } from "../../core/store/attachments";
import { gist, noticeText, resultText, withoutFolders } from "../render/agent-text";
import { showMarkdown, type Theme } from "../render/markdown";
import { subAgentFacts, subAgentTitle } from "../render/sub-agent";
import { screenText, wrap, wrapIndented } from "../render/wrap";
import { count, cut, showBytes } from "../terminal/text";
import type { CallView } from "./state";

export interface PaneStyle {
  width: number;
  theme: Theme;
  isFull: boolean;
  /** By default they are shown. */
  calls?: CallView;
}

const SHOWN_LINES = 3;

/** Tool output, reasoning or a notice: the first few lines, or with `isFull` all of them. */
function* asideLines(text: string, { width, theme, isFull }: PaneStyle): Generator<string> {
  const lines = text.trim() ? Bun.stripANSI(text).trimEnd().split(/\r?\n/) : [];
  for (const line of isFull ? lines : lines.slice(0, SHOWN_LINES)) {
    const parts = isFull ? wrap(screenText(line), width - 2, true) : [cut(screenText(line.slice(0, 1000)), width - 2)];
    yield* parts.map((part) => theme.dim(`  ${part}`));
  }
  if (!isFull && lines.length > SHOWN_LINES) yield theme.dim(`  … ${count(lines.length - SHOWN_LINES, "more line")}`);
}

function* toolLines(item: Item, pane: PaneStyle, folders: readonly string[]): Generator<string> {
  const { tool, status, text } = item;
  const { theme, width, isFull } = pane;
  const name = theme.cyan(`▸ ${screenText(preview(tool?.name ?? "tool"))}`);
  const paint = status === "running" ? theme.yellow : theme.red;
  const failure = status === "completed" ? "" : paint(` (${screenText(preview(status))})`);
  yield cut(`${name}${failure} ${screenText(gist(tool?.input, folders))}`, width);
  if (isFull) yield* asideLines(JSON.stringify(tool?.input, null, 2) ?? "", pane);
  yield* asideLines(isFull ? text : withoutFolders(resultText(item), folders), pane);
}

/** Such as "▸ 4 calls: Read ×3, Bash (1 failed)". */
function countLines(calls: readonly Item[], { theme, width }: PaneStyle): string[] {
  const byName = Map.groupBy(calls, ({ tool }) => screenText(preview(tool?.name ?? "tool")));
  const names = Array.from(byName, ([name, { length }]) => (length > 1 ? `${name} ×${length}` : name));
  const byStatus = Map.groupBy(calls, ({ status }) => screenText(preview(status)));
  byStatus.delete("completed");
  const unusual = Array.from(byStatus, ([status, { length }]) => `${length} ${status}`).join(", ");
  const remark = unusual && theme.red(` (${unusual})`);
  return [...wrap(`${theme.cyan(`▸ ${count(calls.length, "call")}:`)} ${names.join(", ")}${remark}`, width)];
}

export function* itemLines(
  items: readonly Item[],
  pane: PaneStyle,
  folders: readonly string[] = [],
  asker = "You",
): Generator<string> {
  const { theme, width, calls = "shown" } = pane;
  let before: string | undefined;
  let uncounted: Item[] = [];
  for (const [position, item] of items.entries()) {
    const { kind, text, source, attachments = [] } = item;
    if (kind === "tool" && calls === "hidden") continue;
    if (kind === "tool" && calls === "counted") {
      uncounted.push(item);
      if (items[position + 1]?.kind === "tool") continue;
      yield* ["", ...countLines(uncounted, pane)];
      uncounted = [];
      continue;
    }
    if (kind !== "tool" || before !== "tool") yield "";
    before = kind;
    if (kind === "tool") yield* toolLines(item, pane, folders);
    else if (kind === "user_message") {
      // People paste logs and names such as `__init__`, so a prompt is not Markdown.
      yield theme.bold(theme.green(source === "shell" ? "You, in the shell" : asker));
      yield* wrapIndented(screenText(text.trimEnd()), width);
    } else if (kind === "agent_message") {
      yield theme.bold(theme.magenta("Agent"));
      yield* showMarkdown(text, width, theme);
    } else {
      yield theme.dim(theme.italic(kind === "reasoning" ? "Thinking" : screenText(preview(kind))));
      yield* asideLines(kind === "notice" && !pane.isFull ? noticeText(text) : text, pane);
    }
    for (const file of attachments)
      yield theme.dim(`attached: ${screenText(preview(ownName(file)))} (${showBytes(file.bytes)})`);
  }
}

/** A heading for each sub-agent, and with `isFull` its conversation. */
export function* subAgentLines(
  logs: readonly SubAgentLog[],
  pane: PaneStyle,
  folders: readonly string[],
): Generator<string> {
  const { theme, width, isFull } = pane;
  for (const [position, log] of logs.entries()) {
    yield* ["", cut(theme.cyan(`◇ ${screenText(subAgentTitle(log, position + 1))}`), width)];
    yield* wrap(theme.dim(screenText(subAgentFacts(log).join(", "))), width);
    if (isFull) yield* itemLines(log.items, pane, folders, "Task");
    else yield theme.dim(cut("^O opens it", width));
  }
}
