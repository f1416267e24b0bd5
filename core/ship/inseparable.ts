/** Says why a turn cannot be committed by itself, and what it needs. */
import { quotePath } from "../../git/base/quote-path";
import { UserError } from "../base/errors";
import { shellWords } from "../base/shell-words";
import { preview } from "../base/text";
import { EditLog } from "../blame/edits";
import type { Inseparable } from "../changes/against-head";
import { namesIn } from "../changes/committed";
import type { FileAgainstHead } from "../changes/file-against-head";
import { readIndex } from "../index/turn-index";
import { nameTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";

export function refusalOf(
  journal: Journal,
  { steps, onDisk }: FileAgainstHead,
  { turn, needs }: Inseparable,
  chosen: readonly number[],
): UserError {
  const { path = onDisk.path, from } = steps.find((step) => step.turn === turn) ?? {};
  const refuse = (what: string, hint: string) =>
    new UserError("conflict", `In ${quotePath(path)}, turn ${turn} builds on ${what}. Nothing was committed.`, hint);
  const [oldest] = needs;
  if (oldest) {
    const range = `${Math.min(oldest, chosen[0] ?? oldest)}..${chosen.at(-1)}`;
    const what = `${nameTurns(needs)}, which ${needs.length > 1 ? "are" : "is"} not committed`;
    return refuse(what, `Commit that first, or all together: \`mendcode commit ${range}\`.`);
  }
  const { author } = readIndex(journal.repository, {}, (database) => {
    const edits = (from && new EditLog(database).of(path).byResult.get(from.id)) || [];
    return { author: edits.findLast(({ sessions }) => !sessions.includes(journal.id))?.author };
  });
  if (author) {
    const what = `turn ${author.turn} of another session ("${preview(author.preview, 40)}"), which is not committed`;
    return refuse(what, `Commit that first: \`mendcode commit ${author.turn} -s ${author.session}\`.`);
  }
  const add = shellWords([
    "git",
    "add",
    "--",
    ...namesIn(steps).filter((name, at) => at === 0 || name === onDisk.path),
  ]);
  return refuse(
    "lines that HEAD lacks and that no turn of this session wrote",
    `Commit that file with git: \`${add} && git commit\`. Then run this again for the rest.`,
  );
}
