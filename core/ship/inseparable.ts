/** Says why a turn cannot be committed by itself, and what it needs. */
import { quotePath } from "../../git/base/quote-path";
import { UserError } from "../base/errors";
import { shellWord } from "../base/shell-words";
import { preview } from "../base/text";
import { EditLog } from "../blame/edits";
import { readIndex } from "../index/turn-index";
import type { TurnRecord } from "../model/state";
import { nameTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import type { Inseparable } from "./plan-commits";

export function refusalOf(journal: Journal, { change, needs }: Inseparable, chosen: readonly TurnRecord[]): UserError {
  const { path, turn, from } = change;
  const refuse = (what: string, hint: string) =>
    new UserError(
      "conflict",
      `In ${quotePath(path)}, turn ${turn.number} builds on ${what}. Nothing was committed.`,
      hint,
    );
  const [oldest] = needs;
  if (oldest) {
    const range = `${Math.min(oldest.number, chosen[0]?.number ?? oldest.number)}..${chosen.at(-1)?.number}`;
    const what = `${nameTurns(needs.map(({ number }) => number))}, which ${needs.length > 1 ? "are" : "is"} not committed`;
    return refuse(what, `Commit that first, or all together: \`mendcode commit ${range}\`.`);
  }
  const { author } = readIndex(journal.repository, {}, (database) => {
    const edits = (from && new EditLog(database).of(path).byResult.get(from.id)) || [];
    return { author: edits.findLast((it) => it.author.at <= turn.at && !it.sessions.includes(journal.id))?.author };
  });
  if (author) {
    const what = `turn ${author.turn} of another session ("${preview(author.preview, 40)}"), which is not committed`;
    return refuse(what, `Commit that first: \`mendcode commit ${author.turn} -s ${author.session}\`.`);
  }
  return refuse(
    "lines that HEAD lacks and that no turn of this session wrote",
    `Commit that file with git: \`git add -- ${shellWord(path)} && git commit\`. Then run this again for the rest.`,
  );
}
