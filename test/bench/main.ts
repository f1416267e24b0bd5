/** Usage: npm run bench [-- FILES…]. Exits 1 if a hook is slower than git where it must not be. */
import { cpus } from "node:os";
import { benchSnapshot } from "./snapshot";
import { benchTranscript } from "./transcript";

/** Below this size process start-up is most of the time, and no target is set. */
const TARGET_FROM = 3000;

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [700, 3000, 80_000];
console.log(`${cpus().length} × ${cpus()[0]?.model}, Bun ${Bun.version}, ${Bun.spawnSync(["git", "version"]).stdout}`);
const rows = sizes.flatMap(benchSnapshot);
console.table(rows);
console.table(benchTranscript());
process.exit(rows.some(({ files, ratio }) => files >= TARGET_FROM && ratio > 1) ? 1 : 0);
