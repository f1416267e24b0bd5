/**
 * Qwen Code signals a question, but not its answer. It starts none of a reply's calls until all of their questions are
 * answered. Then a call that may write is announced, and the end or refusal of any call is logged.
 */
import type { AskedQuestion } from "../../model/presence";
import { timeOf } from "../shared/recent-rows";
import { subjectOf } from "../shared/subject";
import type { WaitFinding, WaitQuery } from "../shared/waits";
import { eventOf, type Row } from "./rows";
import { READING_TOOLS } from "./signals";
import { newestRows } from "./tail";

/** `rows` are the newest of the log. It has the sub-agents' calls too. */
export function waitIn(
  rows: readonly Row[],
  { questions, calls }: Pick<WaitQuery, "questions" | "calls">,
): WaitFinding {
  const hasEnded = ({ tool, subject, since }: AskedQuestion) =>
    rows.some((row) => {
      const { function_name, function_args } = eventOf(row);
      return function_name === tool && subjectOf(function_args) === subject && (timeOf(row) ?? 0) >= since;
    });
  const hasStarted = ({ since }: AskedQuestion) => calls.some(({ announcedAt = 0 }) => announcedAt > since);
  // The end of an older question's call is no longer among the rows that were read.
  const hasScrolledOut = ({ since }: AskedQuestion) => since < (timeOf(rows[0] ?? {}) ?? 0);
  const open = questions.find((asked) => !hasEnded(asked) && !hasStarted(asked) && !hasScrolledOut(asked));
  if (!open) return {};
  // A fetch fires no hook, and can take long.
  const runsUnseen = open.kind === "permission" && READING_TOOLS.includes(open.tool ?? "");
  return { wait: runsUnseen ? { ...open, mayBeAnswered: true } : open };
}

export function readWait(query: WaitQuery): WaitFinding {
  return query.questions.length > 0 ? waitIn(newestRows(query.log), query) : {};
}
