/**
 * Editors and agents wrap what the user typed in context for the model, such as the open file. Only the typed text is
 * a turn's prompt. The stored rows keep the whole message, so the model has the context again after a resume.
 */

/** The three parts, joined, are the whole message. */
export interface SplitPrompt {
  before: string;
  typed: string;
  after: string;
}

export function unwrapped(typed: string): SplitPrompt {
  return { before: "", typed, after: "" };
}

/** `text` with its typed part between two offsets, less the white space that sets that part off. */
export function splitAt(text: string, from: number, to = text.length): SplitPrompt {
  const middle = text.slice(from, to);
  const typed = middle.trim();
  const start = to - middle.trimStart().length;
  return { before: text.slice(0, start), typed, after: text.slice(start + typed.length) };
}

/** Where the block that starts at `from` ends, if it is one of context. */
function endOfBlock(text: string, from: number, opening: RegExp): number | undefined {
  const start = text.slice(from).trimStart();
  const name = opening.test(start) && /^<([\w-]+)/.exec(start)?.[1];
  const close = name ? text.indexOf(`</${name}>`, from) : -1;
  return close < 0 ? undefined : close + `</${name}>`.length;
}

/** Where the block that ends at `to` starts, if it is one of context and begins a line. */
function startOfBlock(text: string, to: number, opening: RegExp): number | undefined {
  const rest = text.slice(0, to).trimEnd();
  const name = /<\/([\w-]+)>$/.exec(rest.slice(-64))?.[1];
  const lineEnd = name ? rest.lastIndexOf(`\n<${name}`) : -1;
  const isBlock = lineEnd >= 0 && endOfBlock(rest, lineEnd, opening) === rest.length;
  return isBlock ? lineEnd : undefined;
}

/**
 * Sets apart the blocks, such as `<tag>…</tag>`, at the start and the end of a prompt. `opening` matches the start of
 * a block of context. A tag in the middle of the user's words, or one that is never closed, is theirs.
 */
export function splitBlocks(text: string, opening: RegExp): SplitPrompt {
  let from = 0;
  for (let end = endOfBlock(text, 0, opening); end; end = endOfBlock(text, end, opening)) from = end;
  let to = text.length;
  for (let at = startOfBlock(text, to, opening); at !== undefined && at >= from; at = startOfBlock(text, at, opening))
    to = at;
  return from === 0 && to === text.length ? unwrapped(text) : splitAt(text, from, to);
}
