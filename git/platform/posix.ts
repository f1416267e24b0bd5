/** What Linux and macOS do alike. */
import { fstatSync, type PathLike, readlinkSync, renameSync, rmSync, symlinkSync } from "node:fs";
import type { Platform, ShellCall, SystemShell, TryLock, Variables } from "./interface";
import { bindLibc } from "./libc";
import { kill } from "./portable";
import { posixShell } from "./shells";

const LOCK_EX = 2;
const LOCK_NB = 4;

export function bindFlock(libraries: readonly string[]): TryLock | undefined {
  const libc = bindLibc(libraries, { flock: { args: ["i32", "i32"], returns: "i32" } });
  return libc && ((fd) => libc.flock(fd, LOCK_EX | LOCK_NB) === 0);
}

export const posix = {
  name: process.platform,
  environment: (): Variables => process.env,
  homeVariable: "HOME",

  rename: renameSync,
  readLink: (path: PathLike): Buffer => readlinkSync(path, "buffer"),
  makeLink: symlinkSync,
  removeTree: (path: string | Buffer): void => rmSync(path, { recursive: true, force: true, maxRetries: 3 }),
  outwaitHolders: (change: () => void): void => change(),
  movesOpenFolders: true,
  nameEncoding: "latin1",
  hasPermissionBits: true,

  umask: (): number => process.umask(),
  setUmask(mask: number): Disposable {
    const previous = process.umask(mask);
    return { [Symbol.dispose]: () => process.umask(previous) };
  },
  isRootUser: (): boolean => process.getuid?.() === 0,
  userId: (): number => process.getuid?.() ?? 0,

  signalProcess: (pid: number, signal: NodeJS.Signals): boolean => kill(pid, signal) === "sent",
  inOwnGroup: { detached: true },
  trackGroup: (): undefined => undefined,
  signalGroup: (leader: number, signal: NodeJS.Signals | 0): boolean => kill(-leader, signal) === "sent",
  isPidInUse: (pid: number): boolean => kill(pid, 0) !== "gone",
  stopSignals: ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"],
  // `kill` returns once the shell has continued the group.
  suspend: (): void => void process.kill(0, "SIGTSTP"),

  shell: (): SystemShell =>
    posixShell("/bin/sh", () => Bun.which("bash", { PATH: "/bin:/usr/bin:/usr/local/bin" }) ?? "/bin/sh"),
  callOf: (argv: readonly string[]): ShellCall => ({ cmd: [...argv] }),
  shellExample: "sh -c '…'",
  hookShell: "sh",
  pathDelimiter: ":",
  defaultPath: "/usr/bin:/bin",
  defaultEditor: "vi",

  mayBeTerminal: (fd: number): boolean => fstatSync(fd).isCharacterDevice(),
  terminalInput: "/dev/tty",
  terminalOutput: "/dev/tty",
  nullDevice: "/dev/null",
} satisfies Partial<Platform>;
