import { currentSpans, type TurnRecord } from "./state";
import { overlayItems, type Transcript } from "./transcript";

/** A turn's transcript as last revised, with its supplements laid over it. `read` gives the `turn.json` of a span's commit. */
export function wholeTranscript(turn: TurnRecord, read: (commit: string) => Transcript): Transcript {
  const { usage, model, outcome } = turn;
  const [first, ...supplements] = currentSpans(turn);
  const whole = { ...read(first.commit), usage, model };
  for (const { commit } of supplements) {
    const late = read(commit);
    whole.items = overlayItems(whole.items, late.items);
    whole.paths = whole.paths.concat(late.paths);
    // A turn that was imported while it ran gets its ending late.
    if (whole.outcome !== outcome && late.outcome === outcome) Object.assign(whole, { outcome, error: late.error });
  }
  return whole;
}
