import * as z from "zod/mini";
import { UserError } from "../../base/errors";
import type { BlamedLine } from "../../blame/blame";
import { queryBlame } from "../../query/blame";
import { requireSession } from "../../store/sessions";
import { isShown, timeOf } from "../shown";
import { NUMBER, option, recallTool, TEXT, worktreePath } from "./tool";

const MAX_RANGES = 200;

/**
 * Runs of lines with one author. The lines' text is left out, so that this tool cannot get round the agent's own limits
 * on reading files.
 */
function rangesOf(lines: readonly BlamedLine[]) {
  const ranges: { first: number; last: number; author: BlamedLine["author"] }[] = [];
  for (const { line, author } of lines) {
    const open = ranges.at(-1);
    if (open && Bun.deepEquals(open.author, author)) open.last = line;
    else ranges.push({ first: line, last: line, author });
  }
  return ranges;
}

export const blameFile = recallTool({
  name: "blame",
  description:
    "Name the session, turn and prompt that wrote each range of lines of a file, as it is now. " +
    "The turn is null where none that is open to you did.",
  input: z.object({
    file: TEXT.check(z.describe("A path from the project's root")),
    first: option(NUMBER, "The first line"),
    last: option(NUMBER, "The last line"),
  }),
  run({ file, first, last }, access) {
    if (first && last && last < first)
      throw new UserError("invalid_input", "The last line comes before the first.", "Swap them.");
    const { repository } = access.workspace;
    const path = worktreePath(access, file);
    const range = first || last ? { first: first ?? 1, last: last ?? Number.MAX_SAFE_INTEGER } : undefined;
    const all = rangesOf(queryBlame(repository, path, { range, sessions: access.sessions }).lines);
    const ranges = all
      .slice(0, MAX_RANGES)
      .map(({ author, ...lines }) =>
        author && isShown(requireSession(repository, author.session).turn(author.turn))
          ? { ...lines, session: author.session, turn: author.turn, at: timeOf(author.at), prompt: author.preview }
          : { ...lines, turn: null },
      );
    return { path, ranges, nextFirst: all[MAX_RANGES]?.first };
  },
});
