import { type SplitPrompt, splitBlocks } from "../shared/typed-text";

/** The blocks that Claude Code's editor extensions, browser extension and desktop app add to a prompt. */
const CONTEXT = /^<(?:(?:ide_\w+|browser_instruction|system-reminder)[\s>]|terminal name="|browser tabGroupId=")/;

/** Takes a hook's prompt, or a message's text blocks joined by line ends, which is the same text. */
export function splitPrompt(text: string): SplitPrompt {
  return splitBlocks(text, CONTEXT);
}
