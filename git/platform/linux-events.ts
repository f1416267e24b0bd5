/** inotify, called directly: `fs.watch` would watch ignored folders too, and cannot be read without an event loop. */
import { closeSync, readFileSync, statfsSync } from "node:fs";
import type { FolderEvent, FolderEventSource, FolderEvents } from "./interface";
import { bindLibc } from "./libc";

const FUNCTIONS = {
  inotify_init1: { args: ["i32"], returns: "i32" },
  inotify_add_watch: { args: ["i32", "ptr", "u32"], returns: "i32" },
  inotify_rm_watch: { args: ["i32", "i32"], returns: "i32" },
  poll: { args: ["ptr", "u64", "i32"], returns: "i32" },
  read: { args: ["i32", "ptr", "u64"], returns: "i64" },
} as const;

type Libc = NonNullable<ReturnType<typeof bindLibc<typeof FUNCTIONS>>>;

const IN = {
  MODIFY: 0x2,
  ATTRIB: 0x4,
  CLOSE_WRITE: 0x8,
  MOVED_FROM: 0x40,
  MOVED_TO: 0x80,
  CREATE: 0x100,
  DELETE: 0x200,
  DELETE_SELF: 0x400,
  MOVE_SELF: 0x800,
  Q_OVERFLOW: 0x4000,
  IGNORED: 0x8000,
  ONLYDIR: 0x100_0000,
  DONT_FOLLOW: 0x200_0000,
  EXCL_UNLINK: 0x400_0000,
  ISDIR: 0x4000_0000,
  NONBLOCK: 0x800,
  CLOEXEC: 0x8_0000,
};
const OF_ITSELF = IN.MODIFY | IN.ATTRIB | IN.DELETE_SELF | IN.MOVE_SELF;
const OF_ENTRIES = IN.CLOSE_WRITE | IN.MOVED_FROM | IN.MOVED_TO | IN.CREATE | IN.DELETE;
const OF_A_FOLDER = OF_ITSELF | OF_ENTRIES | IN.ONLYDIR | IN.DONT_FOLLOW | IN.EXCL_UNLINK;
const POLLIN = 1;
/** An event's watch, mask, cookie and the length of its name, 32 bits each. */
const EVENT_BYTES = 16;

/** By the number that `statfs` gives. */
const LOCAL_FILE_SYSTEMS = {
  ext: 0xef53,
  xfs: 0x58465342,
  btrfs: 0x9123683e,
  f2fs: 0xf2f52010,
  zfs: 0x2fc12fc1,
  tmpfs: 0x01021994,
  overlay: 0x794c7630,
};

function kindOf(mask: number): FolderEvent["kind"] {
  if (mask & IN.Q_OVERFLOW) return "overflow";
  if (mask & (IN.DELETE_SELF | IN.IGNORED)) return "gone";
  if (mask & IN.MOVE_SELF) return "moved";
  if (mask & IN.CLOSE_WRITE) return "written";
  return mask & IN.ISDIR && mask & OF_ENTRIES ? "subfolder" : "changed";
}

class Inotify implements FolderEvents {
  private readonly buffer = Buffer.alloc(1 << 16);

  constructor(
    private readonly libc: Libc,
    readonly fd: number,
  ) {}

  watch(folder: string | Buffer): number | undefined {
    return this.add(folder, OF_A_FOLDER);
  }

  watchFile(file: string): number | undefined {
    return this.add(file, OF_ITSELF);
  }

  watchPlace(folder: string): number | undefined {
    return this.add(folder, IN.DELETE_SELF | IN.MOVE_SELF);
  }

  unwatch(watch: number): void {
    this.libc.inotify_rm_watch(this.fd, watch);
  }

  wait(milliseconds: number): boolean {
    // A signal, as after being stopped, ends the wait early. That is no time-out.
    return this.libc.poll(new Int32Array([this.fd, POLLIN]), 1, milliseconds) !== 0;
  }

  take(): FolderEvent[] {
    const { buffer } = this;
    const events: FolderEvent[] = [];
    for (let end = this.read(); end > 0; end = this.read()) {
      for (let at = 0; at < end; ) {
        const mask = buffer.readUInt32LE(at + 4);
        const next = at + EVENT_BYTES + buffer.readUInt32LE(at + 12);
        const [name = ""] = buffer.toString("latin1", at + EVENT_BYTES, next).split("\0", 1);
        events.push({ watch: buffer.readInt32LE(at), kind: kindOf(mask), name });
        at = next;
      }
      // A read that has left room for another event has emptied the queue. A busy writer must not keep this going.
      if (end < buffer.length - 512) break;
    }
    return events;
  }

  [Symbol.dispose](): void {
    closeSync(this.fd);
  }

  private read(): number {
    return Number(this.libc.read(this.fd, this.buffer, this.buffer.length));
  }

  private add(path: string | Buffer, mask: number): number | undefined {
    const watch = this.libc.inotify_add_watch(this.fd, Buffer.concat([Buffer.from(path), Buffer.alloc(1)]), mask);
    return watch < 0 ? undefined : watch;
  }
}

export function linuxEvents(libraries: readonly string[]): FolderEventSource {
  return {
    areReliableIn: (folder) => Object.values(LOCAL_FILE_SYSTEMS).includes(statfsSync(folder).type >>> 0),
    mountsIn(folder) {
      const spelled = folder.replace(/[ \t\n\\]/g, (it) => `\\${it.charCodeAt(0).toString(8).padStart(3, "0")}`);
      const mounts = readFileSync("/proc/self/mountinfo", "utf8").split("\n");
      return mounts.filter((line) => line.includes(` ${spelled}`)).join("\n");
    },
    open() {
      const libc = bindLibc(libraries, FUNCTIONS);
      const fd = libc?.inotify_init1(IN.NONBLOCK | IN.CLOEXEC) ?? -1;
      return libc && fd >= 0 ? new Inotify(libc, fd) : undefined;
    },
  };
}
