/** Runs a program as if it had taken this process's place, which Node 20 cannot do. */
import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { isatty } from "node:tty";
import { Refusal } from "../refusal";

const SIGNALS = ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP", "SIGUSR2"] as const;

export type Ending = { code: number; signal: null } | { code: null; signal: NodeJS.Signals };

/** A terminal sends Ctrl-C and Ctrl-\ to the program too. Passing them on would make one key press count as two. */
function isTyped(signal: NodeJS.Signals): boolean {
  return (signal === "SIGINT" || signal === "SIGQUIT") && [0, 1, 2].some((fd) => isatty(fd));
}

/** The program gets this process's input, output and signals. */
export async function passThrough(program: string, args: string[], options: SpawnOptions = {}): Promise<Ending> {
  const forward = (signal: NodeJS.Signals): void => {
    if (!isTyped(signal)) child.kill(signal);
  };
  // Listening comes first: a signal just after the start would otherwise end this process and leave the program.
  for (const signal of SIGNALS) process.on(signal, forward);
  const child = spawn(program, args, { ...options, stdio: "inherit" });
  try {
    const [code, signal] = await once(child, "exit");
    return { code, signal };
  } catch (error) {
    throw new Refusal(`Could not start ${program} (${(error as Error).message}). Install it again on this machine.`);
  } finally {
    for (const signal of SIGNALS) process.off(signal, forward);
  }
}

/** Ends this process as the program ended. */
export function endAs({ code, signal }: Ending): void {
  // The exit code also serves for a signal that Node ignores, such as SIGPIPE.
  process.exitCode = signal === null ? code : 128 + constants.signals[signal];
  if (signal !== null) process.kill(process.pid, signal);
}
