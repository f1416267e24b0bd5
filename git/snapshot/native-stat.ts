/** Reads and compares the stat data of whole folders, by the platform's fast stat. */
import { platform } from "../platform/current";
import type { FastStat } from "../platform/interface";
import { HEADER_BYTES, layoutOf } from "./cache-block";
import { STAMP_BYTES, type Stamp, sameTime } from "./stamp";

export class NativeStat {
  private constructor(private readonly stat: FastStat) {}

  /** Undefined where the platform has no fast stat. */
  static bind(): NativeStat | undefined {
    const stat = platform.bindFastStat();
    return stat && new NativeStat(stat);
  }

  /**
   * Returns a test of whether a folder and all its files still have the stat data in the cache. The test takes the
   * offset of the folder's block in `data`. It runs for every file at every hook, so it allocates nothing for a file.
   */
  checker(rootFd: number, data: Uint8Array): (blockAt: number) => boolean {
    const { stat } = this;
    const view = new DataView(data.buffer, data.byteOffset, data.length);
    const address = stat.addressOf(data);
    // The offsets are those of `readStamp`.
    const matchesStamp = (stampAt: number) =>
      sameTime(stat.mtimeMs(), view.getFloat64(stampAt, true)) &&
      sameTime(stat.ctimeMs(), view.getFloat64(stampAt + 8, true)) &&
      stat.size() === view.getFloat64(stampAt + 16, true) &&
      stat.ino() === view.getUint32(stampAt + 24, true) &&
      stat.mode() === view.getUint16(stampAt + 28, true);
    return (blockAt) => {
      const { fileCount, namesAt } = layoutOf(view, blockAt);
      const fd = stat.openFolder(address + namesAt, rootFd);
      if (fd < 0) return false;
      let nameAt = namesAt;
      let stampAt = blockAt + HEADER_BYTES;
      let isSame = stat.statFolder(fd) && matchesStamp(stampAt);
      for (let remaining = fileCount; isSame && remaining > 0; remaining--) {
        while (data[nameAt] !== 0) nameAt++;
        nameAt++;
        stampAt += STAMP_BYTES;
        isSame = stat.statEntry(fd, address + nameAt) && matchesStamp(stampAt);
      }
      stat.closeFolder(fd);
      return isSame;
    };
  }

  /** The stat data of names in a folder, all given as byte strings. Where a stamp is missing, use `lstat`. */
  stamps(folder: string, names: readonly string[]): (Stamp | undefined)[] {
    const { stat } = this;
    const data = Buffer.from(`${folder}\0${names.join("\0")}\0`, "latin1");
    const fd = stat.openFolder(stat.addressOf(data));
    if (fd < 0) return [];
    let nameAt = folder.length + 1;
    const stamps = names.map((name) => {
      const isThere = stat.statEntry(fd, stat.addressOf(data) + nameAt);
      nameAt += name.length + 1;
      if (!isThere) return undefined;
      return {
        mtimeMs: stat.mtimeMs(),
        ctimeMs: stat.ctimeMs(),
        size: stat.size(),
        ino: stat.ino(),
        mode: stat.mode(),
      };
    });
    stat.closeFolder(fd);
    return stamps;
  }
}
