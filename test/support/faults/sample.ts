/** A long command makes hundreds of writes, most of them alike. `MENDCODE_EVERY_FAULT=1` tries them all. */
import type { Fault } from "../system/strace";
import type { Write } from "./traced-run";

const LOOSE_OBJECT = /tmp_obj|objects\/(tmp_[^/]+\/)?[0-9a-f]{2}\b/;
const IDS = /(?<=tmp_[a-z]+_|incoming-)\w{6}\b|[0-9a-f]{6,}|\d+/g;

/** Writes are alike if one process makes them to files whose names differ only in ids, or to loose objects. */
export function kindOf({ process, path }: Write): string {
  const file = path.replace(/^project\//, "").replaceAll("/./", "/");
  const loose = LOOSE_OBJECT.exec(file);
  return `${process} ${loose ? `${file.slice(0, loose.index)} loose` : file}`.replace(IDS, "");
}

/**
 * Of each kind, a kill meets the first write that puts a file in place or removes one, and the last write of all.
 * One of the two full disks meets the write in the middle.
 */
export function chosen(writes: Write[], fault: Fault): Write[] {
  if (process.env.MENDCODE_EVERY_FAULT) return writes;
  return [...Map.groupBy(writes, kindOf).values()].flatMap((alike, position) => {
    const firstToShow = alike.find(({ call }) => /^(rename|unlink|link)/.test(call));
    if (fault === "a kill") return alike.filter((write) => write === firstToShow || write === alike.at(-1));
    const isItsTurn = position % 2 === (fault === "one ENOSPC" ? 0 : 1);
    return alike.filter((_, at) => isItsTurn && at === alike.length >> 1);
  });
}
