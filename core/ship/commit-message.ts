/** Drafts a commit's message from its turns' prompts and replies, with no model. */
import { headlineOf, isAssent, summaryOf } from "./prose";
import { type Story, subjectOf } from "./story";

const WIDTH = 72;
const SUMMARY_LENGTH = 700;
const MAX_LISTED = 20;
/** Of more turns, the replies would make the message too long. */
const MAX_REPLIES = 3;

/** Git would take a line that starts with `#` for a comment. */
function wrapped(paragraph: string): string {
  const plain = paragraph.replace(/\*\*(.+?)\*\*/g, "$1").replace(/[^\P{Cc}\n]/gu, " ");
  return plain
    .split(/\n(?=\s*(?:[-*]|\d+\.) )/)
    .flatMap((item) => {
      const margin = " ".repeat(/^\s*((?:[-*]|\d+\.) )/.exec(item)?.[1]?.length ?? 0);
      const lines = Bun.wrapAnsi(item.replace(/\s+/g, " ").trim(), WIDTH - margin.length).split("\n");
      return lines.map((line, at) => (at > 0 ? margin : "") + line);
    })
    .join("\n")
    .replace(/^#/gm, " #");
}

export function draftMessage(all: readonly Story[]): string {
  // What a review dropped is no part of the work, unless it is all of it.
  const work = all.filter(({ turn }) => turn.kind !== "revert");
  const stories = work.length > 0 ? work : all;
  const subject = subjectOf(stories);
  const requests = new Set(stories.flatMap(({ prompt }) => (isAssent(prompt) ? [] : headlineOf(prompt, 200))));
  const listed = [...requests].slice(0, MAX_LISTED).map((request) => `- ${request}`);
  const more = requests.size > MAX_LISTED ? [`- and ${requests.size - MAX_LISTED} more`] : [];
  const asked = requests.size > 1 ? [[...listed, ...more].join("\n")] : [...requests].filter((it) => it !== subject);
  const replied = stories.length <= MAX_REPLIES ? stories : [];
  const done = new Set(replied.flatMap(({ reply }) => summaryOf(reply, Math.floor(SUMMARY_LENGTH / replied.length))));
  return `${[subject, ...[...asked, ...done].map(wrapped)].join("\n\n")}\n`;
}

/** Adds `Assisted-by: AGENT:MODEL`, once for each. */
export function withTrailers(message: string, stories: readonly Story[]): string {
  const helpers = stories
    .filter(({ turn }) => turn.agent !== "mendcode")
    .map(({ turn }) => [turn.agent, turn.model].filter(Boolean).join(":").replace(/\s+/g, " "));
  const trailers = [...new Set(helpers)].map((helper) => `Assisted-by: ${helper}\n`).join("");
  const text = message.trimEnd();
  const [, ...body] = text.split("\n\n");
  const endsInTrailers = body
    .at(-1)
    ?.split("\n")
    .every((line) => /^[\w-]+: /.test(line));
  return trailers ? `${text}\n${endsInTrailers ? "" : "\n"}${trailers}` : message;
}
