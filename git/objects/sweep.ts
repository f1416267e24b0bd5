import { listIfPresent, removeIfPresent } from "../base/disk";
import { loosePath, TEMPORARY_PREFIX } from "./loose-writer";
import { PackWriter } from "./pack-writer";
import type { ObjectStore } from "./store";

/**
 * Deletes every object but `kept`, and packs the loose ones, without git. It is only for a store that nobody else
 * writes to. A kept object is in the new pack before its old copy goes, so a crash loses none.
 */
export function sweepObjects(objects: ObjectStore, kept: ReadonlySet<string>): void {
  objects.flush();
  objects.rescan();
  const { directory, hashName } = objects;
  const packs = `${directory}/pack`;
  const clean = objects.packs().filter(({ index }) => index.ids().every((id) => kept.has(id)));
  const staying = new Set(clean.map(({ path }) => path));
  const packed = new Set(clean.values().flatMap(({ index }) => index.ids()));
  const moving = kept.difference(packed);
  if (moving.size > 0) {
    using pack = new PackWriter(packs, hashName, "sweep");
    for (const id of moving) {
      const object = objects.find(id);
      if (object) pack.add(id, object);
    }
    pack.seal();
    staying.add(pack.publish("pack") ?? "");
  }
  for (const name of listIfPresent(packs)) {
    if (!staying.has(`${packs}/${name.replace(/\.\w+$/, "")}`)) removeIfPresent(`${packs}/${name}`);
  }
  for (const name of listIfPresent(directory)) {
    if (name.startsWith(TEMPORARY_PREFIX)) removeIfPresent(`${directory}/${name}`);
    if (!/^[0-9a-f]{2}$/.test(name)) continue;
    for (const rest of listIfPresent(`${directory}/${name}`)) removeIfPresent(loosePath(directory, name + rest));
  }
  objects.rescan();
}
