import type { SystemShell } from "./interface";

/**
 * A watcher in the command's process group reads a pipe from us, and ends the group when the pipe closes. So not even
 * our crash leaves the command running.
 */
const WATCHED = `exec 3<&0 </dev/null 2>&1
(trap '' TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 &
exec "$0" -c "$1" 3<&-`;

/** `bash` is for a model's commands, which often need more than POSIX. */
export function posixShell(sh: string, bash: () => string): SystemShell {
  return {
    name: "sh",
    command: (line) => ({ cmd: [sh, "-c", line] }),
    merged: (line) => ({ cmd: [sh, "-c", `exec 2>&1; ${line}`] }),
    onFile: (line, file) => ({ cmd: [sh, "-c", `trap : INT; ${line} "$@"`, line, file] }),
    forModel: (line) => ({ cmd: [sh, "-c", WATCHED, bash(), line] }),
  };
}

/** The command's job ends with us, so it needs no watcher. */
export function gitBash(bash: string): SystemShell {
  return {
    ...posixShell(bash, () => bash),
    forModel: (line) => ({ cmd: [bash, "-c", `exec </dev/null 2>&1; ${line}`] }),
  };
}

export function commandPrompt(cmd: string): SystemShell {
  // With `/s`, cmd.exe takes off the outer quotes and reads the rest as it would a typed line.
  const command = (line: string) => ({ cmd: [cmd, "/d", "/s", "/c", `"${line}"`], windowsVerbatimArguments: true });
  return {
    name: "cmd.exe",
    command,
    merged: command,
    onFile: (line, file) => command(`${line} "${file.replaceAll("/", "\\")}"`),
    forModel: command,
  };
}
