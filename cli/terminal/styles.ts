// biome-ignore lint/suspicious/noControlCharactersInRegex: it finds our own style codes
const STYLE = /\x1b\[(\d+)m/g;

/** The code that ends a style, given the one that begins it. */
function closerOf(code: number): number {
  // 22 ends bold (1) and dim (2), 23 to 29 end the styles 3 to 9, and 39 ends a colour.
  if (code <= 2) return 22;
  return code < 10 ? code + 20 : 39;
}

/** The lines of one styled text. Each then opens and closes its own styles, so that it can be drawn alone. */
export function withOwnStyles(lines: readonly string[]): string[] {
  const codes = (list: number[]) => list.map((code) => `\x1b[${code}m`).join("");
  let open: number[] = [];
  return lines.map((line) => {
    const before = codes(open);
    for (const code of Array.from(line.matchAll(STYLE), ([, digits]) => Number(digits))) {
      open = open.filter((opened) => opened !== code && closerOf(opened) !== code);
      if (code < 10 || (code >= 30 && code !== 39)) open.push(code);
    }
    return before + line + codes(open.map(closerOf));
  });
}
