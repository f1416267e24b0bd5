import type { Sandbox } from "../support/sandbox";

export const WARM_UP = 2;
export const PAIRS = 15;

/** `value` is a ratio, or a size in the unit that `measure` names. */
export interface Row {
  measure: string;
  ms?: number;
  "baseline ms"?: number;
  value: number;
  atMost?: number;
}

/** The default export of each `*.bench.ts`. */
export type Bench = () => Row[] | Promise<Row[]>;

/** The wall time of one whole process, which has to succeed. */
export function timeProcess({ root, env }: Sandbox, argv: string[], stdin = ""): number {
  const start = performance.now();
  const result = Bun.spawnSync(argv, { cwd: root, env, stdin: Buffer.from(stdin) });
  const elapsed = performance.now() - start;
  if (!result.success) throw new Error(result.stderr.toString());
  return elapsed;
}

/** Peak resident memory in MB, by GNU time: a child that Bun starts directly is charged with its parent's. */
export function peakMegabytes({ root, env }: Sandbox, argv: string[], stdin = ""): number {
  const result = Bun.spawnSync(["/usr/bin/time", "-f", "%M", ...argv], { cwd: root, env, stdin: Buffer.from(stdin) });
  if (!result.success) throw new Error(result.stderr.toString());
  return (Number(result.stderr.toString().trimEnd().split("\n").at(-1)) * 1024) / 1e6;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** Times taken side by side. The ratio is the median of each pair's own, so that drift cancels out. */
export class Pairs {
  private readonly samples = new Map<string, [ours: number, baseline: number][]>();

  add(name: string, ours: number, baseline: number): void {
    this.samples.set(name, [...(this.samples.get(name) ?? []), [ours, baseline]]);
  }

  rows(atMost?: number): Row[] {
    return Array.from(this.samples, ([measure, all]) => {
      const pairs = all.slice(WARM_UP);
      return {
        measure,
        ms: Math.round(median(pairs.map(([ours]) => ours))),
        "baseline ms": Math.round(median(pairs.map(([, baseline]) => baseline))),
        value: median(pairs.map(([ours, baseline]) => ours / baseline)),
        atMost,
      };
    });
  }
}
