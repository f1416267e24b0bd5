/** A turn's diff as it may be shown to others. Snapshots hold files exactly, secrets included. */

import { type FilePatch, patchesOf } from "../../../git/diff/patch";
import { readFrom } from "../../../git/diff/renames";
import { collectIfLarge } from "../../../git/objects/memory";
import type { ObjectStore } from "../../../git/objects/store";
import { changesBetween } from "../../changes/diff";
import { changeJson } from "../../changes/json";
import { appliedSnapshot } from "../../changes/steps";
import type { TurnRecord } from "../../model/state";
import { type Mask, maskWith } from "../../secrets/mask";
import { redactText } from "../../secrets/redact";
import type { ExportedChange } from "./turn";
import type { Withholding } from "./withheld";

/**
 * Whole files are redacted, since a hunk may hold only the middle of a private key, which nothing would recognise. Each
 * line of a secret becomes its marker, so that the line numbers stay true.
 */
function redactFile(content: Buffer, mask: Mask): Buffer {
  collectIfLarge(content.length);
  const text = content.toString();
  const redacted = redactText(
    text,
    maskWith(mask.finders, (secret) => secret.split("\n").fill(mask(secret)).join("\n")),
  );
  return redacted === text ? content : Buffer.from(redacted);
}

/** The document's diffs have no line end after their last line. */
function* redactedDiff(patch: FilePatch, mask: Mask): Generator<string> {
  let held = "";
  for (const piece of patch.hunks((content) => redactFile(content, mask))) {
    if (held) yield held;
    held = piece;
  }
  yield held.slice(0, -1);
}

/** The pairs of commits between which lies what is still applied of a turn. */
function stretchesOf(objects: ObjectStore, turn: TurnRecord): { base: string; commit: string }[] {
  const spans = turn.spans.filter(({ hasSnapshot }) => hasSnapshot);
  const [first] = spans;
  return first && turn.part !== undefined ? [{ base: first.base, commit: appliedSnapshot(objects, turn) }] : spans;
}

export function redactedChanges(
  objects: ObjectStore,
  turn: TurnRecord,
  mask: Mask,
  withholding: Withholding,
): ExportedChange[] {
  return stretchesOf(objects, turn).flatMap(({ base, commit }) => {
    const before = withholding.at(base, turn);
    const after = withholding.at(commit, turn);
    return Array.from(patchesOf(changesBetween(objects, base, commit), readFrom(objects)), (patch) => {
      const { path, renamedFrom, oldMode, newMode, additions, deletions } = patch;
      const counted = changeJson(patch);
      if (additions + deletions === 0) return counted;
      const withheld = (oldMode && before(renamedFrom ?? path)) || (newMode && after(path));
      if (withheld) return { ...counted, withheld, truncated: true };
      return { ...counted, diff: { [Symbol.iterator]: () => redactedDiff(patch, mask) } };
    });
  });
}
