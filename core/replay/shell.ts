/** Runs the user's shell commands, each as a process group that can be stopped whole. */

import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { listIfPresent } from "../../git/base/disk";
import type { Environment } from "../../git/base/environment";
import { withoutGitVariables } from "../../git/base/system-git";
import { CommandOutput } from "../base/command-output";
import { drain } from "../base/drain";
import { UserError } from "../base/errors";
import { shorten } from "../base/text";
import { redactText } from "../secrets/redact";
import { unnumbered } from "../secrets/unnumbered";

const OUTPUT_BYTES = 4096;
const GRACE_MS = 2000;
/** As `timeout` exits. */
const TIMED_OUT = 124;
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

export interface Run {
  exitCode: number;
  timedOut?: true;
  durationMs: number;
  /** The start and the end of both streams, redacted. */
  output: string;
}

export interface RunOptions {
  cwd: string;
  env: Environment;
  timeoutMs?: number;
  /** What it starts in the background lives on until the shell closes. */
  keepsChildren?: boolean;
}

/** False if no process of the group is left. */
function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

/** An orphan that has ended stays in its group until it is reaped, and in a container that may be never. */
function hasLivingMember(pid: number): boolean {
  if (!signalGroup(pid, 0)) return false;
  if (process.platform !== "linux") return true;
  const living = new RegExp(`\\) [^Z] \\d+ ${pid} [^)]*$`);
  return listIfPresent("/proc").some((name) => {
    try {
      return /^\d+$/.test(name) && living.test(readFileSync(`/proc/${name}/stat`, "latin1"));
    } catch {
      return false;
    }
  });
}

async function stopGroup(pid: number): Promise<void> {
  if (!signalGroup(pid, "SIGTERM")) return;
  for (const deadline = performance.now() + GRACE_MS; performance.now() < deadline; await Bun.sleep(20)) {
    if (!hasLivingMember(pid)) break;
  }
  signalGroup(pid, "SIGKILL");
}

/** For a command in a scratch checkout. */
export function scratchVariables(root: string): Environment {
  return {
    // The temporary folder may lie inside a repository, which the command must not take for its own.
    GIT_CEILING_DIRECTORIES: dirname(root),
    // Python knows a source by its size and its time in seconds, and two turns can agree in both.
    PYTHONDONTWRITEBYTECODE: "1",
  };
}

/**
 * While one is open, Ctrl-C stops its commands and makes `run` throw. Closing it then ends this process by that signal,
 * so open it before anything that has to be cleaned up.
 */
export class Shell implements AsyncDisposable {
  private readonly groups = new Set<number>();
  private signal: NodeJS.Signals | undefined;
  private readonly interrupt = (signal: NodeJS.Signals) => {
    this.signal = signal;
    void this.stopAll();
  };

  constructor(private readonly env: Environment) {
    for (const signal of STOP_SIGNALS) process.on(signal, this.interrupt);
  }

  async run(command: string, { cwd, env, timeoutMs, keepsChildren }: RunOptions): Promise<Run> {
    this.requireUninterrupted();
    const start = performance.now();
    const child = Bun.spawn(["/bin/sh", "-c", `exec 2>&1; ${command}`], {
      cwd,
      env: { ...withoutGitVariables(this.env), PWD: cwd, ...env },
      detached: true,
      stdin: "ignore",
      stdout: "pipe",
      stderr: "pipe",
    });
    const { pid } = child;
    this.groups.add(pid);
    let timedOut: true | undefined;
    const expire = () => {
      timedOut = true;
      void stopGroup(pid);
    };
    const timer = timeoutMs === undefined ? undefined : setTimeout(expire, timeoutMs);
    const ended = child.exited.then(async (status) => {
      clearTimeout(timer);
      const durationMs = Math.round(performance.now() - start);
      if (timedOut || !keepsChildren || !signalGroup(pid, 0)) {
        await stopGroup(pid);
        this.groups.delete(pid);
      }
      return { exitCode: timedOut ? TIMED_OUT : status, timedOut, durationMs };
    });
    const output = new CommandOutput(OUTPUT_BYTES);
    // The shell reports a syntax error before it has joined the streams.
    await drain(child, [child.stdout, child.stderr], (chunk) => output.add(chunk));
    const ending = await ended;
    this.requireUninterrupted();
    return { ...ending, output: shorten(redactText(output.text(unnumbered).text, unnumbered), OUTPUT_BYTES) };
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.groups].map(stopGroup));
    this.groups.clear();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stopAll();
    // A signal that came while the scratch checkout was being removed is still to be delivered.
    await Bun.sleep(1);
    for (const signal of STOP_SIGNALS) process.off(signal, this.interrupt);
    if (this.signal) process.kill(process.pid, this.signal);
  }

  private requireUninterrupted(): void {
    if (this.signal) throw new UserError("cancelled", "Interrupted.", "Run the command again to start over.");
  }
}
