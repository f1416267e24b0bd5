/** Syntax by highlight.js, through lowlight, which gives a tree in place of HTML. */
import { common, createLowlight } from "lowlight";
import { baseName } from "../../../git/base/paths";

export type Syntax = "keyword" | "string" | "constant" | "name" | "comment";

export interface Token {
  text: string;
  syntax?: Syntax;
}

const lowlight = createLowlight(common);
lowlight.registerAlias({ xml: ["vue", "svelte", "htm"], json: ["jsonl", "json5"], python: ["pyi"] });

/** highlight.js's scopes. Any other takes the colour of what is around it. */
const SCOPES: Record<Syntax, string[]> = {
  keyword: ["keyword", "meta", "bullet"],
  string: ["string", "regexp", "code", "link"],
  constant: ["number", "literal", "symbol", "built_in", "type"],
  name: ["title", "name", "section", "attr", "attribute", "selector-tag", "selector-class", "selector-id"],
  comment: ["comment", "quote", "doctag"],
};
const SYNTAX_OF_CLASS = new Map(
  Object.entries(SCOPES).flatMap(([syntax, scopes]) => scopes.map((scope) => [`hljs-${scope}`, syntax as Syntax])),
);

type TreeNode = ReturnType<typeof lowlight.highlight>["children"][number];

function addTokens(lines: Token[][], node: TreeNode, syntax: Syntax | undefined): void {
  if (node.type === "element") {
    const scope = String(node.properties.className).split(",")[0] ?? "";
    // Code inside a string, as in a template, is code again.
    const inner = scope === "hljs-subst" ? undefined : (SYNTAX_OF_CLASS.get(scope) ?? syntax);
    for (const child of node.children) addTokens(lines, child, inner);
  } else if (node.type === "text") {
    for (const [at, text] of node.value.split("\n").entries()) {
      if (at > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ text, syntax });
    }
  }
}

/** Each line's tokens. Undefined if the file's extension, or a name such as `Makefile`, is of no known language. */
export function tokensOf(path: string, lines: readonly string[]): Token[][] | undefined {
  const language = baseName(path).split(".").at(-1)?.toLowerCase() ?? "";
  if (!lowlight.registered(language)) return undefined;
  // A hunk often begins inside a block comment, where an apostrophe would open a string.
  const opening = /^\s+\*(?: |\/|$)/.test(lines[0] ?? "") ? ["/*"] : [];
  const tokens: Token[][] = [[]];
  for (const node of lowlight.highlight(language, [...opening, ...lines].join("\n")).children)
    addTokens(tokens, node, undefined);
  return tokens.slice(opening.length);
}
