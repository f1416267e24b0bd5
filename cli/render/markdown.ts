/** Markdown as lines for a terminal. Text is made inert after parsing, since an entity can spell a control character. */
import MarkdownIt from "markdown-it";
import type picocolors from "picocolors";
import { table } from "../terminal/text";
import { screenText, wrap, wrapIndented } from "./wrap";

export type Theme = ReturnType<typeof picocolors.createColors>;

// Link definitions are off because they would not be shown.
const parser = MarkdownIt({ html: false }).disable("reference");

type Token = ReturnType<typeof parser.parse>[number];

interface TokenNode {
  token: Token;
  children: TokenNode[];
}

/** The parser drops whatever is nested past its limit, so a text nested this deep is shown as plain text. */
const MAX_LEVEL = 90;
/** In less room than this, nested blocks are no longer indented. */
const MIN_WIDTH = 12;

function nest(tokens: readonly Token[]): TokenNode[] {
  const open: TokenNode[][] = [[]];
  for (const token of tokens) {
    const node = { token, children: nest(token.children ?? []) };
    if (token.nesting < 0) open.pop();
    else open.at(-1)?.push(node);
    if (token.nesting > 0) open.push(node.children);
  }
  return open[0] ?? [];
}

function inline({ token, children }: TokenNode, theme: Theme): string {
  const text = children.map((child) => inline(child, theme)).join("");
  switch (token.type) {
    case "text":
    case "text_special":
      return screenText(token.content);
    case "code_inline":
      return theme.isColorSupported ? theme.cyan(screenText(token.content)) : `\`${screenText(token.content)}\``;
    case "softbreak":
    case "hardbreak":
      return "\n";
    // By Markdown's rules, `__init__.py` and `src/*.ts or lib/*.js` hold emphasis. Without its marks they name other files.
    case "strong_open":
      return token.markup === "__" ? `__${text}__` : theme.bold(text);
    case "em_open":
      return text.startsWith(".") ? token.markup + text + token.markup : theme.italic(text);
    case "s_open":
      return theme.isColorSupported ? theme.strikethrough(text) : `~~${text}~~`;
    case "image":
      return theme.dim(`[image: ${text}]`);
    case "link_open": {
      const address = screenText(String(token.attrGet("href")));
      return theme.underline(text) + (address === text ? "" : theme.dim(` (${address})`));
    }
    default:
      return text;
  }
}

/** Aligned if that fits, and otherwise one record after another. */
function tableLines({ children }: TokenNode, width: number, theme: Theme): string[] {
  const cellsOf = (row: TokenNode) => row.children.map((cell) => inline(cell, theme).replaceAll("\n", " "));
  const [header = [], ...rows] = children.flatMap((part) => part.children.map(cellsOf));
  const [title = "", ...lines] = table([header.map(theme.bold), ...rows]);
  const widest = lines.reduce((most, line) => Math.max(most, Bun.stringWidth(line)), Bun.stringWidth(title));
  if (widest <= width) return [title, theme.dim("─".repeat(widest)), ...lines];
  if (rows.length === 0) return wrap(title, width);
  const record = (row: string[]) => row.flatMap((cell, at) => wrap(`${theme.bold(`${header[at]}:`)} ${cell}`, width));
  return rows.flatMap((row) => ["", ...record(row)]).slice(1);
}

function block(node: TokenNode, width: number, theme: Theme): string[] {
  const { token, children } = node;
  const inset = (first: string, rest: string, lines: (room: number) => string[]) =>
    width < MIN_WIDTH ? lines(width) : lines(width - Bun.stringWidth(first)).map((it, at) => (at ? rest : first) + it);
  const bar = theme.dim("│ ");
  switch (token.type) {
    case "heading_open":
      return wrap(
        theme.bold(`${theme.dim(token.markup.startsWith("#") ? token.markup : "#")} `) +
          theme.bold(inline(node, theme)),
        width,
      );
    case "fence":
    case "code_block":
      return inset(bar, bar, (room) => wrap(theme.cyan(screenText(token.content.trimEnd())), room, true));
    case "blockquote_open":
      return inset(theme.dim("> "), theme.dim("> "), (room) => blocks(children, room, theme));
    case "bullet_list_open":
    case "ordered_list_open":
      return children.flatMap((item) => {
        const marker = token.type === "bullet_list_open" ? "• " : `${item.token.info}. `;
        return inset(marker, " ".repeat(marker.length), (room) => blocks(item.children, room, theme));
      });
    case "table_open":
      return tableLines(node, width, theme);
    case "hr":
      return [theme.dim("─".repeat(width))];
    default:
      return wrap(inline(node, theme), width);
  }
}

/** A blank line parts blocks, except in a tight list. */
function blocks(nodes: readonly TokenNode[], width: number, theme: Theme): string[] {
  return nodes.flatMap((node, at) => [
    ...(at === 0 || nodes[at - 1]?.token.hidden ? [] : [""]),
    ...block(node, width, theme),
  ]);
}

export function showMarkdown(text: string, width: number, theme: Theme): string[] {
  const tokens = parser.parse(text, {});
  const isDeep = ({ level, children }: Token): boolean => level >= MAX_LEVEL || Boolean(children?.some(isDeep));
  return tokens.some(isDeep) ? wrapIndented(screenText(text), width) : blocks(nest(tokens), width, theme);
}
