import { diff3Merge } from "node-diff3";
import { byteLines, isBinary } from "./text";

/** A three-way merge of lines. Undefined if the two sides collide, or the content is not text. */
export function mergeText(base: Buffer, ours: Buffer, theirs: Buffer): Buffer | undefined {
  if ([base, ours, theirs].some(isBinary)) return undefined;
  const regions = diff3Merge(byteLines(ours), byteLines(base), byteLines(theirs), { excludeFalseConflicts: true });
  if (regions.some((region) => region.conflict)) return undefined;
  return Buffer.from(regions.flatMap((region) => region.ok ?? []).join(""), "latin1");
}
