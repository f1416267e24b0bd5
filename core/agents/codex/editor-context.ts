import { type SplitPrompt, splitAt, unwrapped } from "../shared/typed-text";

/** Codex's editor extension and app put sections of context first, and the typed text under this heading. */
const REQUEST = /^#+ My request( for Codex)?:?[ \t]*\r?$/m;
const ANY_SECTION = /^\s*[#<]/;
const KNOWN_SECTION =
  /^\s*(?:# (?:Context from my IDE|Selected text:|\w+ mentioned by the user:|In app browser:|Chrome tabs:)|<in-app-)/;
/** These sections hold the user's own remarks, so a prompt that has one is kept whole. */
const REMARKS = /^# (?:Diff comments|Browser comments|Response annotations):/m;

export function splitPrompt(text: string): SplitPrompt {
  const heading = REQUEST.exec(text);
  if (!heading) return unwrapped(text);
  const [line, namesCodex] = heading;
  // Anyone might write "My request" in their own Markdown, so that heading counts only after a section that we know.
  const isContext = (namesCodex ? ANY_SECTION : KNOWN_SECTION).test(text);
  const hasRemarks = REMARKS.test(text.slice(0, heading.index));
  return isContext && !hasRemarks ? splitAt(text, heading.index + line.length) : unwrapped(text);
}
