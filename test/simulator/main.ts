/**
 * Runs the simulator outside `npm test`. Set MENDCODE_SCRATCH=/dev/shm for speed, and MENDCODE_VERBOSE=1
 * to see what happened in each script that fails.
 *
 *     bun test/simulator/main.ts run FIRST COUNT   plays a shard of seeds, and prints its failures and totals
 *     bun test/simulator/main.ts shrink SEED…      prints each failing seed's shortest script, and what happens in it
 *     bun test/simulator/main.ts replay FILE       plays a printed script, and says what happens
 *     bun test/simulator/main.ts why FIRST COUNT   prints the precision and recall of `why` after rebases and squashes
 */
import { readFileSync } from "node:fs";
import { play, showScript, shrink } from "./play";
import { Templates } from "./site";
import { type Step, scriptOf } from "./steps";
import { scoreWhy } from "./why";
import { Tally } from "./world";

async function runShard(templates: Templates, first: number, count: number): Promise<boolean> {
  const tally = new Tally();
  const began = performance.now();
  let failures = 0;
  for (let seed = first; seed < first + count; seed++) {
    const log: string[] = [];
    const failure = await play(templates, scriptOf(seed), tally, (line) => log.push(line));
    if (!failure) continue;
    // A failure that depends on timing may not come again.
    if (process.env.MENDCODE_VERBOSE) console.log(log.join("\n"));
    failures++;
    tally.add(`FAILED: ${failure.kind}`);
    console.log(`seed ${seed}, step ${failure.played}: ${failure.message.split("\n")[0]}`);
  }
  for (const name of [...tally.keys()].sort()) console.log(`${String(tally.get(name)).padStart(8)}  ${name}`);
  console.log(`${count} scripts, ${failures} failed, in ${Math.round((performance.now() - began) / 1000)} s`);
  return failures === 0;
}

async function replay(templates: Templates, script: Step[]): Promise<boolean> {
  const failure = await play(templates, script, new Tally(), console.log);
  console.log(failure?.message ?? "It passes.");
  return !failure;
}

async function shrinkSeeds(templates: Templates, seeds: number[]): Promise<boolean> {
  let allPass = true;
  for (const seed of seeds) {
    const failure = await play(templates, scriptOf(seed));
    console.log(`\nSeed ${seed} ${failure ? "fails" : "passes"}.`);
    if (!failure) continue;
    allPass = false;
    const { script } = await shrink(templates, scriptOf(seed), failure);
    console.log(showScript(script));
    await replay(templates, script);
  }
  return allPass;
}

async function showWhyScore(templates: Templates, first: number, count: number): Promise<boolean> {
  const { named, rightlyNamed, lines, foundLines, rebases, commits } = await scoreWhy(templates, first, count);
  const share = (part: number, whole: number) => `${((100 * part) / whole).toFixed(1)}% (${part} of ${whole})`;
  console.log(`${count} scripts, ${rebases} rebases, ${commits} commits`);
  console.log(`precision, by turn: ${share(rightlyNamed, named)}\nrecall, by line: ${share(foundLines, lines)}`);
  return true;
}

async function main([command, ...args]: string[]): Promise<boolean> {
  using templates = new Templates();
  const numbers = args.map(Number);
  const areNumbers = args.length > 0 && numbers.every(Number.isInteger);
  if (command === "run" && areNumbers && args.length === 2) return await runShard(templates, numbers[0], numbers[1]);
  if (command === "why" && areNumbers && args.length === 2)
    return await showWhyScore(templates, numbers[0], numbers[1]);
  if (command === "shrink" && areNumbers) return await shrinkSeeds(templates, numbers);
  if (command === "replay" && args[0]) return await replay(templates, Bun.JSON5.parse(readFileSync(args[0], "utf8")));
  console.error("Usage: bun test/simulator/main.ts run FIRST COUNT | why FIRST COUNT | shrink SEED… | replay FILE");
  return false;
}

process.exitCode = (await main(process.argv.slice(2))) ? 0 : 1;
