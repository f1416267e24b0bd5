/** Compiles `dist/mendcode`, or the file that its argument names. */
import { renameSync } from "node:fs";
import { resolve } from "node:path";

const outfile = resolve(import.meta.dir, process.argv[2] ?? "dist/mendcode");
// Built aside and renamed, so that a hook never finds half a binary.
const temporary = `${outfile}.${process.pid}`;

const flags = [
  "--compile",
  "--minify",
  "--bytecode",
  // Each `import()` becomes a chunk that costs nothing until it is taken.
  "--splitting",
  "--format=esm",
  // Otherwise a cloned repository could run its own code in our hook.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

const build = Bun.spawnSync([process.execPath, "build", ...flags, "cli/main.ts", "--outfile", temporary], {
  cwd: import.meta.dir,
});
if (!build.success) {
  console.error(build.stderr.toString());
  process.exit(1);
}
renameSync(temporary, outfile);
console.error(`Built ${outfile}`);
