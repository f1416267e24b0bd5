/** All that mendcode needs from the operating system. `current.ts` picks the implementation. */

export interface Platform {
  /** As Node names it, such as `linux` or `darwin`. */
  name: string;

  /** Undefined where the system has no file locks. mendcode then refuses to write. */
  bindFileLock(): TryLock | undefined;
  /** Undefined where there is nothing faster than `lstat`. */
  bindFastStat(): FastStat | undefined;

  /** Returns once the file would survive a power cut. */
  sync(fd: number): void;
  /** Does what `sync` does for each file, but at less cost where the system allows. */
  syncAll(fds: readonly number[]): void;
  /** Lets the disk begin on a file that will be synced later. Does not wait, and promises nothing. */
  startSync(fd: number): void;

  umask(): number;
  /** Sets the umask of the whole process, until the result is disposed of. */
  setUmask(mask: number): Disposable;
  isRootUser(): boolean;
  userId(): number;

  processes: ProcessTable;
  /** False if the process has ended or is another user's. */
  signalProcess(pid: number, signal: NodeJS.Signals): boolean;
  /** Signals the process group that `leader` started. False if nothing was reached. Signal 0 only asks. */
  signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean;
  /** Whether any process has this id, be it another user's or a zombie. */
  isPidInUse(pid: number): boolean;

  /** The path of the POSIX shell. */
  shell: string;
  /** The path of the system's own bash, if it has one. */
  findBash(): string | undefined;
  /** What separates the folders in PATH. */
  pathDelimiter: string;
  /** Where programs are looked for when PATH is not set. */
  defaultPath: string;

  /** The user's terminal, whatever standard input and output are redirected to. */
  terminalDevice: string;
  nullDevice: string;
  /** Git's settings for all users of this machine. */
  systemGitConfig: string;
  systemGitAttributes: string;
  /** Programs that copy their input to the clipboard, as words for a hint. */
  clipboardPrograms: string;
}

/** Takes an exclusive lock on an open file, or returns false at once. Closing the file releases the lock. */
export type TryLock = (fd: number) => boolean;

/**
 * Reads stat data without allocating. A name is passed as the address of its bytes, which end in NUL.
 * After `statFolder` or `statEntry` has returned true, the last five methods describe that path.
 */
export interface FastStat {
  /** The caller must keep `bytes` alive for as long as it uses the address. */
  addressOf(bytes: Uint8Array): number;
  /** Returns a negative number on failure. A link is not opened. Give `parentFd` for a relative path. */
  openFolder(path: number, parentFd?: number): number;
  closeFolder(fd: number): void;
  statFolder(fd: number): boolean;
  /** As `lstat` does, this describes a link itself. */
  statEntry(folderFd: number, name: number): boolean;
  mtimeMs(): number;
  ctimeMs(): number;
  size(): number;
  /** The low 32 bits. */
  ino(): number;
  mode(): number;
}

export interface ProcessTable {
  /** Undefined for a process that has ended, even if it is still a zombie. */
  inspect(pid: number): ProcessFacts | undefined;
  /** The processes whose environment this user may read. */
  list(): ListedProcess[];
  /** Every process, with its start. */
  births(): ProcessBirth[];
  /** Whether a process group is known to hold nothing but zombies. */
  hasOnlyZombies(leader: number): boolean;
  /** The visible processes that hold the lock on this file. Its path has no links in it. */
  holdingLock(path: string): number[];
  /** Names the space in which process ids are unique. Each container has its own. */
  namespace(): string;
}

export interface ProcessFacts {
  parent: number;
  /** When the process started, in a form that is only good for comparing. Stored, so it must not change. */
  started: string;
  /** At least the program and its first argument. */
  argv: string[];
  /** The process's group is the one that the terminal sends Ctrl-C to. */
  isForeground: boolean;
  /** As by Ctrl-Z or a debugger. */
  isStopped: boolean;
}

export interface ProcessBirth {
  pid: number;
  parent: number;
  /** The latest time at which it may have started, as `Date.now` counts. */
  bornBy: number;
}

export interface ListedProcess {
  pid: number;
  parent: number;
  /** Text in which each variable appears as `NAME=value`. */
  environment: string;
}
