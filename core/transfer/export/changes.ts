/** A turn's diff as it may be shown to others. Snapshots hold files exactly, secrets included. */

import { isBinary } from "../../../git/base/text";
import { patchOf } from "../../../git/diff/patch";
import type { ObjectStore } from "../../../git/objects/store";
import { changesBetween } from "../../changes/diff";
import { appliedCommit } from "../../changes/steps";
import type { DocumentChange } from "../../model/session-document";
import type { TurnRecord } from "../../model/state";
import { type Mask, redactText } from "../../secrets/redact";
import type { Withholding } from "./withheld";

/**
 * Whole files are redacted, before they are compared: a hunk may hold only the middle of a private key, which nothing
 * would recognise. Each line of a secret becomes its marker, so that the line numbers stay true.
 */
function redactFile(content: Buffer, mask: Mask): Buffer {
  if (isBinary(content)) return content;
  const text = content.toString();
  const redacted = redactText(text, (secret) => secret.split("\n").fill(mask(secret)).join("\n"));
  return redacted === text ? content : Buffer.from(redacted);
}

/** The pairs of commits between which lies what is still applied of a turn. */
function stretchesOf(objects: ObjectStore, turn: TurnRecord): { base: string; commit: string }[] {
  const spans = turn.spans.filter(({ hasSnapshot }) => hasSnapshot);
  const [first] = spans;
  return first && turn.part !== undefined ? [{ base: first.base, commit: appliedCommit(objects, turn) }] : spans;
}

export function redactedChanges(
  objects: ObjectStore,
  turn: TurnRecord,
  mask: Mask,
  withholding: Withholding,
): DocumentChange[] {
  return stretchesOf(objects, turn).flatMap(({ base, commit }) => {
    const before = withholding.at(base, turn);
    const after = withholding.at(commit, turn);
    return changesBetween(objects, base, commit).map((change) => {
      const patch = patchOf(change, ({ id }) => redactFile(objects.read(id, "blob"), mask));
      const { path, status, additions, deletions, binary, lines } = patch;
      const counted = { path, status, additions, deletions, binary };
      if (lines.length === 0) return counted;
      const withheld = (change.from && before(path)) || (change.to && after(path));
      return withheld ? { ...counted, withheld, truncated: true } : { ...counted, diff: lines.join("\n") };
    });
  });
}
