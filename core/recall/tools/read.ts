import * as z from "zod/mini";
import type { Journal } from "../../store/journal";
import { shownMessages } from "../messages";
import { isShown, shownTitle, shownTurns, timeOf } from "../shown";
import { PAGING, PAGING_IN_WORDS, type Paged, readPage } from "./paging";
import { recallTool, SESSION } from "./tool";

function pagesOf(journal: Journal): Paged {
  return {
    name: `Session ${journal.id}`,
    // A cursor's turn may have been undone since the cursor was given out.
    turnsFrom: (newest) =>
      shownTurns(journal, isShown(journal.turn(newest)) ? newest : undefined)
        .map(({ number }) => number)
        .filter((number) => number <= newest),
    messagesOf(number) {
      const turn = journal.turn(number);
      if (!isShown(turn)) return [];
      // Items have no time of their own. A turn's prompt gets the time at which the turn began, and the rest get its end.
      return shownMessages(journal, turn).map((message) => ({
        ...message,
        turn: number,
        at: timeOf(message.position === 1 ? turn.at : turn.endedAt),
      }));
    },
  };
}

export const readSession = recallTool({
  name: "read_session",
  description: `Read a session's finished turns, ${PAGING_IN_WORDS}`,
  input: z.object({ session: SESSION, ...PAGING }),
  run({ session, ...paging }, access) {
    const journal = access.readable(session);
    const title = paging.message ? undefined : shownTitle(journal);
    return { session: journal.id, title, ...readPage(pagesOf(journal), paging) };
  },
});
