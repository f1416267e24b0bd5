/** Faults are injected from outside, by strace, so the program under test is the one that ships. */
import { readFileSync } from "node:fs";
import type { ExecOptions, Result, Sandbox } from "../sandbox";
import { lacks, succeeds } from "./tools";

/** A container may have strace and yet forbid tracing. */
export const lacksStrace = lacks("strace", succeeds(["strace", "-D", "-o", "/dev/null", "true"]));

/** What a full disk refuses. It refuses to create files too, but strace cannot tell that call from opening one. */
const NEEDS_SPACE = /^(p?write|fsync|rename|mkdir|symlink|link)/;
const WRITING = "/^(open|creat|p?write|f(data)?sync|rename|(un|sym)?link|mkdir|rmdir|[fl]?ch(mod|own)|ftruncate)";

/** The kernel then stops a run only at the calls that are traced, and not at all of them. */
const FILTERED = ["-f", "--seccomp-bpf"];

/** A system call that changes the disk. */
export interface WriteStep {
  call: string;
  /** Which call of that name it is, from 1. */
  nth: number;
  /** How many calls of each name came before it. */
  earlier: Record<string, number>;
  /** The first path that it names, relative to the sandbox. */
  path: string;
}

export const FAULTS = {
  "a kill": ({ call, nth }) => [`${call}:signal=KILL:when=${nth}`],
  "one ENOSPC": ({ call, nth }) => [`${call}:error=ENOSPC:when=${nth}`],
  "a disk that stays full": ({ call, nth, earlier }) => [
    ...(NEEDS_SPACE.test(call) ? [] : [`${call}:error=ENOSPC:when=${nth}`]),
    ...Object.entries(earlier)
      .filter(([name]) => NEEDS_SPACE.test(name))
      .map(([name, count]) => `${name}:error=ENOSPC:when=${count + 1}+`),
  ],
} satisfies Record<string, (step: WriteStep) => string[]>;
export type Fault = keyof typeof FAULTS;

/** Like `Sandbox.exec`, but others can run meanwhile. */
export async function spawn(repo: Sandbox, argv: string[], { env, stdin }: ExecOptions = {}): Promise<Result> {
  const child = Bun.spawn(argv, {
    cwd: repo.root,
    env: { ...repo.env, ...env },
    stdin: stdin === undefined ? "ignore" : Buffer.from(stdin),
    stderr: "pipe",
  });
  const [stdout, stderr, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { exitCode, stdout, stderr };
}

/** What goes before a command to trace it. With `-D` its parent stays the same, which a hook takes for the agent. */
export function strace(repo: Sandbox, injections: string[] = [], calls = WRITING): string[] {
  return ["strace", "-D", "-o", `${repo.base}/trace`, ...straceOptions(injections, calls)];
}

/** The names of the calls that are made to fail. Leaving the others out of a trace spares their decoding. */
export function callsOf(injections: string[]): string {
  return injections.map((injection) => injection.split(":")[0]).join();
}

export function straceFault(repo: Sandbox, injections: string[]): string[] {
  return strace(repo, injections, callsOf(injections));
}

/**
 * Halves the time of a run. It cannot inject a signal, and it injects errors into every thread and child as well, so
 * the run counts only if `ranAlone` holds.
 */
export function quickStrace(repo: Sandbox, injections: string[]): string[] {
  return [...strace(repo, injections, `${callsOf(injections)},execve`), ...FILTERED];
}

/** Whether one thread made every call that `quickStrace` has traced. */
export function ranAlone(repo: Sandbox): boolean {
  const threads = readFileSync(`${repo.base}/trace`, "utf8").match(/^\d+(?= +\w+\()/gm);
  return new Set(threads).size === 1;
}

/** Traces each file that a command or any of its threads and children opens. */
export function straceOpens(repo: Sandbox): string[] {
  return [...strace(repo, [], "/^open"), ...FILTERED];
}

export function straceOptions(injections: string[] = [], calls = WRITING): string[] {
  const injected = injections.flatMap((injection) => ["-e", `inject=${injection}`]);
  return ["-y", "-s", "0", "-e", `trace=${calls}`, ...injected];
}

/** The calls of the latest traced run, without the ids of their threads. */
export function traceOf(repo: Sandbox, file = "trace"): string[] {
  return readFileSync(`${repo.base}/${file}`, "utf8").match(/(?<=^(\d+ +)?)\w+\(.*/gm) ?? [];
}

/** The first path that a traced call names, if that lies in the sandbox. */
function pathIn(repo: Sandbox, line: string): string | undefined {
  const named = /"([^"]+)"/.exec(line)?.[1] ?? /<([^>]+)>/.exec(line)?.[1] ?? "";
  const isOurs = named.startsWith(repo.base) || !/^\/|^\w+:/.test(named);
  return isOurs ? named.replace(`${repo.base}/`, "") : undefined;
}

export function writeSteps(repo: Sandbox, file?: string): WriteStep[] {
  const calls = traceOf(repo, file).map((line) => ({ line, call: line.slice(0, line.indexOf("(")) }));
  const counts = Object.fromEntries(calls.map(({ call }) => [call, 0]));
  return calls.flatMap(({ line, call }) => {
    const earlier = { ...counts };
    const nth = (earlier[call] ?? 0) + 1;
    counts[call] = nth;
    const path = pathIn(repo, line);
    const changes = !/ = -1 /.test(line) && (!call.startsWith("open") || line.includes("O_CREAT"));
    return path !== undefined && changes ? [{ call, nth, earlier, path }] : [];
  });
}

/** Whether the latest traced run met its fault in the sandbox, and at a call of the kind intended. */
export function wasInjected(repo: Sandbox, { call }: WriteStep, file?: string): boolean {
  const hit = traceOf(repo, file).find((line) => /\(INJECTED\)$| = \?/.test(line) && line.startsWith(`${call}(`));
  return hit !== undefined && pathIn(repo, hit) !== undefined && (!call.startsWith("open") || hit.includes("O_CREAT"));
}
