import { UserError } from "../base/errors";
import { parseColor } from "../query/session-filter";
import type { Workspace } from "../store/workspace";
import { type Changed, changeSession, redacted } from "./change";

const MAX_TAGS = 32;
const MAX_LENGTH = 40;

export interface TagChange {
  /** Tags, and `color:NAME`. */
  words: readonly string[];
  /** `replace` drops the colour too, unless the words give one. */
  mode: "add" | "remove" | "replace";
}

function checkedTag(word: string): string {
  // Accept a tag as a query spells it (`tag:api`) or as a listing does (`#api`).
  const tag = word.replace(/^(?:tag:|#)/i, "");
  if (tag !== "" && Array.from(tag).length <= MAX_LENGTH && !/["\p{Cc}]/u.test(tag)) return tag;
  throw new UserError(
    "invalid_input",
    `A tag is one word of up to ${MAX_LENGTH} characters, without quotes.`,
    "Shorten or reword it.",
  );
}

/** Tags that differ only in case are one tag, spelled as it first was. */
export function tagSession(workspace: Workspace, name: string | undefined, { words, mode }: TagChange): Changed {
  const split = words.flatMap((text) => text.split(/[\s,]+/)).filter(Boolean);
  const { colors = [], plain = [] } = Object.groupBy(split, (word) => (/^color:/i.test(word) ? "colors" : "plain"));
  const chosen = colors.map((word) => parseColor(word.slice("color:".length)));
  return changeSession(workspace, name, (journal, at) => {
    const { tags: oldTags = [], color: oldColor } = journal.state;
    const given = plain.map((word) => checkedTag(redacted(journal, word)));
    const find = (tags: readonly string[], tag: string) =>
      tags.findIndex((it) => it.toLowerCase() === tag.toLowerCase());
    const kept = mode === "replace" ? { tags: [], color: undefined } : { tags: oldTags, color: oldColor };
    const { tags, color } =
      mode === "remove"
        ? {
            tags: oldTags.filter((tag) => find(given, tag) < 0),
            color: chosen.includes(oldColor) ? undefined : oldColor,
          }
        : {
            tags: [...kept.tags, ...given].filter((tag, position, all) => find(all, tag) === position),
            color: chosen.length > 0 ? chosen.at(-1) : kept.color,
          };
    if (tags.length > MAX_TAGS)
      throw new UserError("too_large", `A session has at most ${MAX_TAGS} tags.`, "Take some off with --remove.");
    return color === oldColor && Bun.deepEquals(tags, oldTags) ? undefined : { type: "tagged", at, tags, color };
  });
}
