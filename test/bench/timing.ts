import type { Sandbox } from "../support/sandbox";

export const WARM_UP = 2;
export const PAIRS = 15;

/** The wall time of one whole process, which has to succeed. */
export function timeProcess({ root, env }: Sandbox, argv: string[], stdin = ""): number {
  const start = performance.now();
  const result = Bun.spawnSync(argv, { cwd: root, env, stdin: Buffer.from(stdin) });
  const elapsed = performance.now() - start;
  if (!result.success) throw new Error(result.stderr.toString());
  return elapsed;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

/** Times taken side by side. The ratio is the median of each pair's own, so that drift cancels out. */
export class Pairs {
  private readonly samples = new Map<string, [ours: number, baseline: number][]>();

  add(name: string, ours: number, baseline: number): void {
    this.samples.set(name, [...(this.samples.get(name) ?? []), [ours, baseline]]);
  }

  rows() {
    return Array.from(this.samples, ([hook, all]) => {
      const pairs = all.slice(WARM_UP);
      return {
        hook,
        ms: Math.round(median(pairs.map(([ours]) => ours))),
        "baseline ms": Math.round(median(pairs.map(([, baseline]) => baseline))),
        ratio: Number(median(pairs.map(([ours, baseline]) => ours / baseline)).toFixed(2)),
      };
    });
  }
}
