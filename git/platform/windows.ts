import { existsSync, fsyncSync } from "node:fs";
import { rootOfWindowsGit } from "./git-folders";
import type { Platform, Variables } from "./interface";
import { kill } from "./portable";
import { commandPrompt, gitBash } from "./shells";
import { bindFileLock, makeLink, outwaitHolders, readLink, removeTree, rename } from "./windows-files";
import { windowsPaths } from "./windows-paths";
import { putInJob, signalJob, windowsProcesses } from "./windows-processes";

/** Windows takes `Path` and `PATH` for one variable, but a copy of `process.env` would not. */
function environment(): Variables {
  return Object.fromEntries(Object.entries(process.env).map(([name, value]) => [name.toUpperCase(), value]));
}

function gitRoot(git: string | undefined, env: Variables): string {
  return (git && rootOfWindowsGit(git)) || windowsPaths.join(env.PROGRAMFILES ?? "C:/Program Files", "Git");
}

export const windows: Platform = {
  name: process.platform,
  environment,
  homeVariable: "USERPROFILE",

  bindFileLock,
  bindFastStat: () => undefined,
  rename,
  readLink,
  makeLink,
  removeTree,
  outwaitHolders,
  movesOpenFolders: false,
  nameEncoding: "utf8",
  hasPermissionBits: false,

  sync: fsyncSync,
  syncAll(fds) {
    for (const fd of fds) fsyncSync(fd);
  },
  startSync: () => undefined,

  umask: () => 0o022,
  setUmask: () => ({ [Symbol.dispose]: () => undefined }),
  isRootUser: () => false,
  userId: () => 0,

  processes: windowsProcesses,
  // Windows cannot ask a process to end. A hidden console of its own keeps our Ctrl-C from it.
  signalProcess: (pid) => kill(pid, "SIGKILL") === "sent",
  inOwnGroup: { windowsHide: true },
  trackGroup: putInJob,
  signalGroup: signalJob,
  isPidInUse: (pid) => kill(pid, 0) !== "gone",
  stopSignals: ["SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"],
  suspend: undefined,

  shell(env, findGit) {
    const bash = `${gitRoot(findGit(), env)}/bin/bash.exe`;
    return existsSync(bash) ? gitBash(bash) : commandPrompt(env.COMSPEC ?? "C:\\Windows\\System32\\cmd.exe");
  },
  callOf(argv) {
    // cmd.exe does not know the backslashes with which a quote in an argument is usually passed on.
    const [program = "", flag = "", line = ""] = argv;
    const isLine = argv.length === 3 && /(?:^|[\\/])cmd(?:\.exe)?$/i.test(program) && flag.toLowerCase() === "/c";
    return isLine ? commandPrompt(program).command(line) : { cmd: [...argv] };
  },
  shellExample: 'cmd /c "…"',
  hookShell: "powershell",
  pathDelimiter: ";",
  defaultPath: "C:\\Windows\\System32",
  defaultEditor: "notepad",

  // Not every kind of handle can be given to `fstat`.
  mayBeTerminal: () => true,
  terminalInput: "\\\\.\\CONIN$",
  terminalOutput: "\\\\.\\CONOUT$",
  nullDevice: "NUL",
  systemGitFolders: (git, env) => [`${gitRoot(git, env)}/etc`],
  clipboardPrograms: "clip",
  browserOpener: ["rundll32.exe", "url.dll,FileProtocolHandler"],
};
