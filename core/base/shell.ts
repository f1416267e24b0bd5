/** Runs the user's shell commands, each as a process group that can be stopped whole. */

import type { Environment } from "../../git/base/environment";
import { systemShell, withoutGitVariables } from "../../git/base/system-git";
import { platform } from "../../git/platform/current";
import { unnumbered, withoutSecrets } from "../secrets/unnumbered";
import { CommandOutput } from "./command-output";
import { drain } from "./drain";
import { UserError } from "./errors";
import { ProcessGroup } from "./stop-processes";
import { shorten } from "./text";

const OUTPUT_BYTES = 4096;
const SHOWN_LINES = 10;
const GRACE_MS = 2000;
/** The exit status that `timeout` gives. */
const TIMED_OUT = 124;

export interface Run {
  exitCode: number;
  timedOut?: true;
  durationMs: number;
  /** The start and the end of both streams, redacted. */
  output: string;
}

/** As much of a failed command's output as is worth showing, without its colours. */
export function lastLinesOf(output: string): string[] {
  const text = Bun.stripANSI(output).trimEnd();
  return text ? text.split("\n").slice(-SHOWN_LINES) : [];
}

export interface RunOptions {
  cwd: string;
  env: Environment;
  timeoutMs?: number;
  /** What the command starts in the background keeps running until the `Shell` is disposed of. */
  keepsChildren?: boolean;
}

/**
 * While a `Shell` is open, Ctrl-C stops its commands and makes `run` throw. Disposing of the `Shell` then ends this
 * process by the same signal, so declare it before anything else that has to be cleaned up. A caller that handles the
 * process's signals itself gives `cancelling` instead, and the process lives on.
 */
export class Shell implements AsyncDisposable {
  private readonly groups = new Set<ProcessGroup>();
  private signal: NodeJS.Signals | undefined;
  private readonly interrupt = (signal: NodeJS.Signals) => {
    this.signal = signal;
    void this.stopAll();
  };

  private readonly cancel = () => void this.stopAll();

  constructor(
    private readonly env: Environment,
    private readonly cancelling?: AbortSignal,
  ) {
    if (cancelling) cancelling.addEventListener("abort", this.cancel);
    else for (const signal of platform.stopSignals) process.on(signal, this.interrupt);
  }

  async run(command: string, { cwd, env, timeoutMs, keepsChildren }: RunOptions): Promise<Run> {
    this.requireUninterrupted();
    const start = performance.now();
    const child = Bun.spawn({
      ...systemShell(this.env).merged(command),
      ...platform.inOwnGroup,
      cwd,
      env: { ...withoutGitVariables(this.env), PWD: cwd, ...env },
      stdin: "ignore",
      stdout: "pipe",
      stderr: "pipe",
    });
    const group = new ProcessGroup(child.pid);
    this.groups.add(group);
    let timedOut: true | undefined;
    const expire = () => {
      timedOut = true;
      void group.stop(GRACE_MS);
    };
    const timer = timeoutMs === undefined ? undefined : setTimeout(expire, timeoutMs);
    const ended = child.exited.then(async (status) => {
      clearTimeout(timer);
      const durationMs = Math.round(performance.now() - start);
      if (timedOut || !keepsChildren || !group.hasMembers()) {
        await group.stop(GRACE_MS);
        this.groups.delete(group);
      }
      return { exitCode: timedOut ? TIMED_OUT : status, timedOut, durationMs };
    });
    const output = new CommandOutput(OUTPUT_BYTES);
    // stderr is read too: the shell reports a syntax error there before `exec 2>&1` has run.
    await drain(child, [child.stdout, child.stderr], (chunk) => output.add(chunk));
    const ending = await ended;
    this.requireUninterrupted();
    return { ...ending, output: shorten(withoutSecrets(output.text(unnumbered()).text), OUTPUT_BYTES) };
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.groups].map((group) => group.stop(GRACE_MS)));
    this.groups.clear();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stopAll();
    // A signal that came while the scratch checkout was being removed is still to be delivered.
    await Bun.sleep(1);
    for (const signal of platform.stopSignals) process.off(signal, this.interrupt);
    this.cancelling?.removeEventListener("abort", this.cancel);
    if (this.signal) platform.signalProcess(process.pid, this.signal);
  }

  requireUninterrupted(): void {
    if (this.signal || this.cancelling?.aborted)
      throw new UserError("cancelled", "Interrupted.", "Run the command again to start over.");
  }
}
