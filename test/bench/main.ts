/** Usage: npm run bench [-- NAME…]. Runs each `NAME.bench.ts` here, and exits 1 if one misses a target. */
import { cpus } from "node:os";
import type { Bench } from "./timing";

const all = [...new Bun.Glob("*.bench.ts").scanSync(import.meta.dir)]
  .map((file) => file.replace(".bench.ts", ""))
  .sort();
const names = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = names.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${all.join(", ")}`);
  process.exit(2);
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, Bun ${Bun.version}, ${Bun.spawnSync(["git", "version"]).stdout}`);
let missed = 0;
for (const name of names) {
  const bench: Bench = (await import(`./${name}.bench.ts`)).default;
  const rows = (await bench()).map(({ value, atMost, ...row }) => {
    const isMissed = atMost !== undefined && !(value <= atMost);
    if (isMissed) missed++;
    return { ...row, value: Number(value.toFixed(2)), "at most": atMost ?? "", result: isMissed ? "MISSED" : "" };
  });
  console.log(name);
  console.table(rows);
}
process.exit(missed > 0 ? 1 : 0);
