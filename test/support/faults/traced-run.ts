/**
 * Runs mendcode into a fault, in its own process or in one of the gits that it starts. strace counts calls by process,
 * so each git gets a strace of its own, from a stand-in that comes first on PATH.
 */
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { BINARY, type Result, type Sandbox } from "../sandbox";
import {
  callsOf,
  FAULTS,
  type Fault,
  strace,
  straceFault,
  straceOptions,
  type WriteStep,
  wasInjected,
  writeSteps,
} from "../system/strace";

const MENDCODE = "mendcode";
const KILLED = 137;

export interface Write extends WriteStep {
  /** `mendcode`, or a git command and which call of it this is, such as `index-pack-1`. */
  process: string;
}

/** Git finds its own subcommands through `GIT_EXEC_PATH`. A git that is killed takes the whole command with it. */
function standIn({ base }: Sandbox): string {
  const git = Bun.which("git");
  return `#!/bin/sh
    export GIT_EXEC_PATH=${base}/stand-in
    case $0 in *git-receive-pack) set -- receive-pack "$@";; esac
    for name; do case $name in -*|*=*) ;; *) break;; esac; done
    case $name in rev-list|cat-file|config|remote|ls-remote|for-each-ref) exec ${git} "$@";; esac
    n=1; while [ -e ${base}/traces/$name-$n ]; do n=$((n + 1)); done
    : > ${base}/traces/$name-$n
    case $name-$n in $TRACED) ;; *) exec ${git} "$@";; esac
    set -f
    strace -o ${base}/traces/$name-$n $STRACE_OPTIONS ${git} "$@"
    status=$?
    [ $status != ${KILLED} ] || kill -KILL -$GROUP
    exit $status\n`;
}

function traceFile(process: string): string {
  return process === MENDCODE ? "trace" : `traces/${process}`;
}

export class TracedRun {
  /** What it keeps beside the project. */
  static readonly FILES = ["stand-in", "trace", "traces"];

  constructor(
    private readonly repo: Sandbox,
    private readonly args: readonly string[],
  ) {
    mkdirSync(`${repo.base}/stand-in`);
    for (const name of ["git", "git-receive-pack"])
      writeFileSync(`${repo.base}/stand-in/${name}`, standIn(repo), { mode: 0o755 });
  }

  /** Runs the command to its end, and lists what it and its gits wrote, or `only` one of these processes. */
  async writes(only?: string): Promise<Write[]> {
    const tracesMendcode = only === undefined || only === MENDCODE;
    const tracedGits = only === MENDCODE ? undefined : (only ?? "*");
    const { exitCode, stdout, stderr } = await this.run(tracesMendcode ? strace(this.repo) : [], tracedGits);
    if (exitCode !== 0) throw new Error(`mendcode ${this.args.join(" ")} exited ${exitCode}\n${stdout}${stderr}`);
    const processes = [MENDCODE, ...readdirSync(`${this.repo.base}/traces`).sort()];
    return processes
      .filter((process) => only === undefined || process === only)
      .flatMap((process) => writeSteps(this.repo, traceFile(process)).map((step) => ({ ...step, process })));
  }

  /** Undefined if the fault landed on another call than a write to the sandbox. */
  async fail(fault: Fault, write: Write): Promise<Result | undefined> {
    // strace cannot tell a file from a pipe, which a full disk does not refuse. No `write` after the first fails,
    // but nothing that was written can be synced or renamed.
    const injections = FAULTS[fault](write).flatMap((injection) => {
      if (!injection.startsWith("write:")) return [injection];
      return write.call === "write" ? [injection.replace(/\+$/, "")] : [];
    });
    const result = await (write.process === MENDCODE
      ? this.run(straceFault(this.repo, injections))
      : this.run([], write.process, injections));
    const file = traceFile(write.process);
    return this.repo.exists(`../${file}`) && wasInjected(this.repo, write, file) ? result : undefined;
  }

  /** `tracedGits` is a shell pattern. The command leads a process group of its own. */
  private async run(prefix: string[], tracedGits?: string, injections?: string[]): Promise<Result> {
    const { base, root, env } = this.repo;
    rmSync(`${base}/traces`, { recursive: true, force: true });
    mkdirSync(`${base}/traces`);
    const forGit = tracedGits && {
      PATH: `${base}/stand-in:${env.PATH}`,
      TRACED: tracedGits,
      STRACE_OPTIONS: straceOptions(injections, injections && callsOf(injections)).join(" "),
    };
    const argv = ["sh", "-c", 'export GROUP=$$; exec "$@"', "sh", ...prefix, BINARY, "--json", ...this.args];
    const child = Bun.spawn(argv, { cwd: root, env: { ...env, ...forGit }, stderr: "pipe", detached: true });
    const [stdout, stderr, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    return { exitCode, stdout, stderr };
  }
}
