/** Usage: bun build.ts [--quick] [OUTFILE]. Compiles `dist/mendcode`, unless it is up to date. */
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

const root = import.meta.dir;
const args = process.argv.slice(2);
const outfile = resolve(root, args.find((arg) => arg !== "--quick") ?? "dist/mendcode");

const flags = [
  "--compile",
  "--minify",
  // Machine code halves a hook's time and the binary's size. Bytecode builds several times faster.
  args.includes("--quick") ? "--bytecode" : "--aot",
  // Each `import()` becomes a chunk that costs nothing until it is taken.
  "--splitting",
  "--format=esm",
  // Otherwise a cloned repository could run its own code in our hook.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

const sources = [...new Bun.Glob("{cli,core,git,templates}/**/*").scanSync(root)].sort();
const hasher = new Bun.CryptoHasher("sha256").update(`${Bun.revision} ${flags}`);
for (const file of [...sources, "package.json", "package-lock.json", "tsconfig.json"]) {
  hasher.update(file).update(readFileSync(resolve(root, file)));
}
const inputs = hasher.digest("hex");
const stamp = `${outfile}.inputs`;

if (!existsSync(outfile) || !existsSync(stamp) || readFileSync(stamp, "utf8") !== inputs) {
  console.error(`Building ${outfile}…`);
  // Built aside and renamed, so that a hook never finds half a binary.
  const temporary = `${outfile}.${process.pid}`;
  const build = Bun.spawnSync([process.execPath, "build", ...flags, "cli/main.ts", "--outfile", temporary], {
    cwd: root,
  });
  if (!build.success) {
    console.error(`${build.stdout}${build.stderr}`);
    process.exit(1);
  }
  renameSync(temporary, outfile);
  writeFileSync(stamp, inputs);
}
