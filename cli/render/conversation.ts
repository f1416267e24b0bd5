import { preview } from "../../core/base/text";
import type { Item } from "../../core/model/transcript";
import { count, indent, showBytes } from "../terminal/text";
import { type Colors, inert } from "../terminal/ui";

const SHOWN_LINES = 8;
const SHOWN_LINE_LENGTH = 300;

/** The command or path that says most about a call, else all of its input. */
export function gist(input: unknown): string {
  const fields = typeof input === "object" && input !== null ? Object.entries(input) : [];
  const main = fields.find(
    ([key, value]) =>
      /^(?:command|file_path|path|pattern|url|query|description)$/.test(key) && typeof value === "string",
  );
  return preview(main?.[1] ?? (typeof input === "string" ? input : (JSON.stringify(input) ?? "")));
}

function excerpt(text: string): string {
  const lines = text.trimEnd().split("\n");
  const shown = lines
    .slice(0, SHOWN_LINES)
    .map((line) => (line.length > SHOWN_LINE_LENGTH ? `${line.slice(0, SHOWN_LINE_LENGTH)}…` : line));
  return [
    ...shown,
    ...(lines.length > SHOWN_LINES ? [`… ${count(lines.length - SHOWN_LINES, "more line")} (--full shows all)`] : []),
  ].join("\n");
}

/** Tool calls carry the numbers that `undo --part` takes: their places in `calls`. */
export function showConversation(
  items: readonly Item[],
  full: boolean,
  { bold, dim, cyan, red }: Colors,
  calls = items.filter(({ kind }) => kind === "tool").map(({ itemId }) => itemId),
): string[] {
  return items.flatMap(({ itemId, kind, text, status, tool, source, attachments = [] }) => {
    const attached = attachments.map(({ name, mime, bytes }) =>
      dim(inert(`  attached: ${name} (${mime}, ${showBytes(bytes)})`)),
    );
    const body = (content: string) => (content.trim() ? indent(inert(Bun.stripANSI(content))) : []);
    if (kind === "tool") {
      const title = `${cyan(`[${calls.indexOf(itemId) + 1}] ${inert(preview(tool?.name ?? "tool"))}`)} ${inert(gist(tool?.input))}`;
      const input = full && tool?.input !== undefined ? body(JSON.stringify(tool.input, null, 2)) : [];
      return [
        "",
        status === "completed" ? title : `${title} ${red(`(${inert(preview(status))})`)}`,
        ...input,
        ...body(full ? text : excerpt(text)).map(dim),
        ...attached,
      ];
    }
    const speakers = new Map([
      ["user_message", source === "shell" ? "You, in the shell" : "You"],
      ["agent_message", "Agent"],
    ]);
    const speaker = speakers.get(kind);
    if (speaker) return ["", bold(speaker), ...body(text), ...attached];
    return ["", dim(inert(preview(kind))), ...body(full ? text : excerpt(text)).map(dim)];
  });
}
