/** Which of a weave's lines are the turns' net change. */
import { type Edit, isPresent, type Weave, type WovenLine } from "../../git/merge/weave";

/** `+`: a turn added it. `-`: it is older, and a turn removed it. A space: any other line that is there. */
export type Sign = "+" | "-" | " " | undefined;

/** A formatter that the user ran does not make a turn's line theirs. */
function writerOf(line: WovenLine): number | undefined {
  let first = line;
  while (first.formerly) first = first.formerly;
  return first.isOriginal ? undefined : first.events[0]?.turn;
}

function removerOf(line: WovenLine): Edit | undefined {
  return isPresent(line) ? undefined : line.events.at(-1);
}

export function turnsOfLine(line: WovenLine): number[] {
  return [writerOf(line), removerOf(line)?.turn].filter((turn) => turn !== undefined);
}

/** The user's edits, and those of which the user has since written over all that they put in the removed lines' place. */
function overruledIn({ edits, lines }: Weave): Set<Edit | undefined> {
  const heirs = Map.groupBy(lines, ({ formerly }) => formerly);
  const overruled = new Set<Edit | undefined>();
  const isGone = (line: WovenLine): boolean =>
    overruled.has(removerOf(line)) && (heirs.get(line)?.every(isGone) ?? true);
  for (const edit of edits.toReversed())
    if (edit.turn === undefined || (edit.added.length > 0 && edit.added.every(isGone))) overruled.add(edit);
  return overruled;
}

export function signsOf(weave: Weave): Sign[] {
  const overruled = overruledIn(weave);
  return weave.lines.map((line) => {
    const isTurns = writerOf(line) !== undefined;
    if (isPresent(line)) return isTurns ? "+" : " ";
    return isTurns || overruled.has(removerOf(line)) ? undefined : "-";
  });
}
