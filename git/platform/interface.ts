/** All that mendcode needs from the operating system. `current.ts` picks the implementation. */
import type { PathLike } from "node:fs";

export type Variables = Readonly<Record<string, string | undefined>>;

export interface Platform {
  /** As Node names it, such as `linux` or `darwin`. */
  name: string;
  /** This process's variables, in a form that can be copied. */
  environment(): Variables;
  /** The variable from which the agents take the home folder. */
  homeVariable: string;

  /** Undefined where the system has no file locks. mendcode then refuses to write. */
  bindFileLock(): TryLock | undefined;
  /** Undefined where there is nothing faster than `lstat`. */
  bindFastStat(): FastStat | undefined;
  /** Absent where the system has no events that mendcode can rely on. */
  folderEvents?: FolderEventSource;
  /** Undefined if the process has ended or is being debugged. Absent where one process cannot learn this of another. */
  situationOf?(pid: number): Situation | undefined;
  /** Replaces whatever file is at `to`. */
  rename(from: PathLike, to: PathLike): void;
  /** A link's target, as git would store it. */
  readLink(path: PathLike): Buffer;
  makeLink(target: string | Buffer, path: PathLike): void;
  /** Removes a file, or a folder with all that it holds, if it is there. It follows no link. */
  removeTree(path: string | Buffer): void;
  /**
   * Makes a change that fails while another program has the file open, and tries for a while. If it gives up, the
   * error has `mayBeHeldOpen`.
   */
  outwaitHolders(change: () => void): void;
  /** False where a folder cannot be renamed while any file in it is open. */
  movesOpenFolders: boolean;
  /** The encoding in which a listing gives every name whole. Where names are bytes, that is `latin1`. */
  nameEncoding: "latin1" | "utf8";
  /** False where a file's mode says only whether it is read-only. */
  hasPermissionBits: boolean;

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
  /** Options for `Bun.spawn`, with which the child leads a group that the terminal's Ctrl-C does not reach. */
  inOwnGroup: { detached?: boolean; windowsHide?: boolean };
  /** Call this as soon as such a child has been spawned. On Windows its group ends with us, until the result is disposed of. */
  trackGroup(leader: number): Disposable | undefined;
  /** Signals the process group that `leader` started. False if nothing was reached. Signal 0 only asks. */
  signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean;
  /** Whether any process has this id, be it another user's or a zombie. */
  isPidInUse(pid: number): boolean;
  /** The signals by which a user or a terminal ends a process. */
  stopSignals: readonly NodeJS.Signals[];
  /** Does what Ctrl-Z does, and returns when the user goes on. Undefined where there is no such thing. */
  suspend: (() => void) | undefined;

  /** The shell for the user's commands. On Windows that is git's own, or else `cmd.exe`. */
  shell(env: Variables, findGit: () => string | undefined): SystemShell;
  /** How to start a program with the arguments that a user has typed. */
  callOf(argv: readonly string[]): ShellCall;
  /** How a user would run a line in a shell, as words for a hint. */
  shellExample: string;
  /** The shell in which the agents run a hook's command. */
  hookShell: "sh" | "powershell";
  /** What separates the folders in PATH. */
  pathDelimiter: string;
  /** Where programs are looked for when PATH is not set. */
  defaultPath: string;
  defaultEditor: string;

  /** A quick test that spares most commands loading `node:tty`. */
  mayBeTerminal(fd: number): boolean;
  /** The user's terminal, whatever standard input and output are redirected to. */
  terminalInput: string;
  terminalOutput: string;
  nullDevice: string;
  /** The folders with the `gitconfig` and `gitattributes` that this git reads for all users, in its order. */
  systemGitFolders(git: string | undefined, env: Variables): string[];
  /** Programs that copy their input to the clipboard, as words for a hint. */
  clipboardPrograms: string;
  /** The command that opens the address after it in the user's browser. */
  browserOpener: readonly string[];
}

/** The first seven are those of `node:path`. */
export interface SystemPaths {
  resolve(...parts: string[]): string;
  join(...parts: string[]): string;
  dirname(path: string): string;
  basename(path: string, suffix?: string): string;
  extname(path: string): string;
  relative(from: string, to: string): string;
  isAbsolute(path: string): boolean;
  /** A path as mendcode writes it. */
  ownPath(path: string): string;
  /** A path as the system's other programs write it. */
  nativePath(path: string): string;
  isSamePath(a: string, b: string): boolean;
  realPathBytes(path: string | Buffer): Buffer;
  /** Why no file can have this name here, or another file would be reached by it. Undefined for a sound name. */
  whyUnusable(name: string): string | undefined;
}

/** Options for `Bun.spawn`. */
export interface ShellCall {
  cmd: string[];
  windowsVerbatimArguments?: boolean;
}

export interface SystemShell {
  name: string;
  command(line: string): ShellCall;
  /** With standard error sent to standard output, where the shell can do that. Read both. */
  merged(line: string): ShellCall;
  /** With a file as the last argument, as git starts an editor. */
  onFile(line: string, file: string): ShellCall;
  /** Like `merged`, and the command's group ends with mendcode. Its standard input has to be a pipe from us. */
  forModel(line: string): ShellCall;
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

export interface FolderEventSource {
  /** Whether every change on this folder's disk passes through this machine's kernel, unlike on a network's. */
  areReliableIn(folder: string): boolean;
  /** A text that changes when something is mounted at or below the folder. No event tells of that. */
  mountsIn(folder: string): string;
  /** Undefined if the user may have no more of these. */
  open(): FolderEvents | undefined;
}

export interface FolderEvent {
  /** What `watch` returned. */
  watch: number;
  /**
   * The folder or one of its entries has `changed`, an entry was `written` and closed, or a `subfolder` has come or
   * gone. The folder itself has `moved`, or is `gone`, which is told only once no process holds it. With `overflow`, any
   * event may have been lost.
   */
  kind: "changed" | "written" | "subfolder" | "moved" | "gone" | "overflow";
  /** The entry's, as a byte string. Empty for the folder itself. */
  name: string;
}

/** An event is queued before the call that caused it returns, so what `take` gives covers all that has happened. */
export interface FolderEvents extends Disposable {
  /** It can be read while there are events. */
  readonly fd: number;
  /** The same folder gets the same number. Undefined if it cannot be watched. No link is followed. */
  watch(folder: string | Buffer): number | undefined;
  /** Only for its being moved, changed or deleted. */
  watchFile(file: string): number | undefined;
  /** Only for a folder's being moved or deleted, and not for what happens in it. */
  watchPlace(folder: string): number | undefined;
  unwatch(watch: number): void;
  /** Blocks the process until there is an event. False if the time ran out. */
  wait(milliseconds: number): boolean;
  take(): FolderEvent[];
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
  /** When the process started, in a form that is only good for comparing. Stored, so it must not change. Empty if unknown. */
  started: string;
  /** At least the program and its first argument. */
  argv: string[];
  /** The process's group is the one that the terminal sends Ctrl-C to. */
  isForeground: boolean;
  /** As by Ctrl-Z or a debugger. */
  isStopped: boolean;
}

/** What it takes to do a process's work in its place. */
export interface Situation {
  /** The same text for two processes of one program that see the same files, and have the same rights and limits. */
  powers: string;
  parent: number;
  cwd: string;
  variables: Record<string, string>;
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
  /** Given by a system that hides the variables of some programs. */
  group?: number;
  /** Text in which each variable appears as `NAME=value`. */
  environment: string;
}
