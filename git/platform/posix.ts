/** What Linux and macOS do alike. */
import type { Platform, TryLock } from "./interface";
import { bindLibc } from "./libc";

const LOCK_EX = 2;
const LOCK_NB = 4;

export function bindFlock(libraries: readonly string[]): TryLock | undefined {
  const libc = bindLibc(libraries, { flock: { args: ["i32", "i32"], returns: "i32" } });
  return libc && ((fd) => libc.flock(fd, LOCK_EX | LOCK_NB) === 0);
}

/** A negative `target` names a process group. */
function kill(target: number, signal: NodeJS.Signals | 0): "sent" | "gone" | "denied" {
  try {
    process.kill(target, signal);
    return "sent";
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM" ? "denied" : "gone";
  }
}

export const posix = {
  name: process.platform,

  umask: (): number => process.umask(),
  setUmask(mask: number): Disposable {
    const previous = process.umask(mask);
    return { [Symbol.dispose]: () => process.umask(previous) };
  },
  isRootUser: (): boolean => process.getuid?.() === 0,
  userId: (): number => process.getuid?.() ?? 0,

  signalProcess: (pid: number, signal: NodeJS.Signals): boolean => kill(pid, signal) === "sent",
  signalGroup: (leader: number, signal: NodeJS.Signals | 0): boolean => kill(-leader, signal) === "sent",
  isPidInUse: (pid: number): boolean => kill(pid, 0) !== "gone",

  shell: "/bin/sh",
  findBash: (): string | undefined => Bun.which("bash", { PATH: "/bin:/usr/bin:/usr/local/bin" }) ?? undefined,
  pathDelimiter: ":",
  defaultPath: "/usr/bin:/bin",

  terminalDevice: "/dev/tty",
  nullDevice: "/dev/null",
  systemGitConfig: "/etc/gitconfig",
  systemGitAttributes: "/etc/gitattributes",
  clipboardPrograms: "pbcopy, wl-copy or xclip",
} satisfies Partial<Platform>;
