/**
 * Usage: bun build.ts [--quick] [OUTFILE]   compiles `dist/mendcode`, unless it is up to date
 *        bun build.ts --platform NAME OUTFILE   compiles for one platform, unless it is up to date
 *        bun build.ts --all [FOLDER]        compiles for every platform into `dist/release`, with checksums
 */
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { isHost, PLATFORMS, type Platform, platformNamed, programSuffix } from "./release/platforms";

const ENTRIES = ["cli/main.ts", "git/snapshot/thread-entry.ts"];

const FLAGS = [
  "--compile",
  "--minify",
  // Each `import()` becomes a chunk that costs nothing until it is taken.
  "--splitting",
  "--format=esm",
  // Bun would read `.env` and `bunfig.toml` from the user's project, which could then run its own code in our hook.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

/** Leaves out the parts of Bun that are never called, and the data of other locales. */
const TRIM = "--trim-locales=en";

/** Machine code halves a hook's time, but Bun makes it only for the platform that it runs on. */
const NATIVE = ["--aot", "--no-compile-function-source", TRIM];

const root = import.meta.dir;
const args = process.argv.slice(2);
const destination = args.find((arg) => !arg.startsWith("--"));

function sourcesHash(flags: readonly string[]): string {
  const sources = [...new Bun.Glob("{cli,core,git,templates}/**/*").scanSync(root)].sort();
  const hasher = new Bun.CryptoHasher("sha256").update(`${Bun.revision} ${flags}`);
  for (const file of [...sources, "package.json", "package-lock.json", "tsconfig.json"])
    hasher.update(file).update(readFileSync(resolve(root, file)));
  return hasher.digest("hex");
}

function compile(outfile: string, flags: readonly string[]): void {
  console.error(`Building ${outfile}…`);
  // Built aside and renamed, so that a hook never finds half a binary.
  // Bun adds `.exe` to a Windows binary's name if it is missing.
  const temporary = `${dirname(outfile)}/${process.pid}-${basename(outfile)}.exe`;
  const argv = [process.execPath, "build", ...FLAGS, ...flags, ...ENTRIES, "--outfile", temporary];
  const { success, stdout, stderr } = Bun.spawnSync(argv, { cwd: root });
  if (!success) {
    console.error(`${stdout}${stderr}`);
    process.exit(1);
  }
  renameSync(temporary, outfile);
}

function buildOne(outfile: string, flags: readonly string[]): void {
  const stamp = `${outfile}.inputs`;
  const inputs = sourcesHash([...FLAGS, ...flags]);
  if (existsSync(outfile) && existsSync(stamp) && readFileSync(stamp, "utf8") === inputs) return;
  compile(outfile, flags);
  writeFileSync(stamp, inputs);
}

function flagsFor(platform: Platform): readonly string[] {
  return isHost(platform) ? NATIVE : ["--bytecode", TRIM, `--target=bun-${platform.name}`];
}

function buildAll(folder: string): void {
  const checksums = PLATFORMS.map((platform) => {
    const name = `mendcode-${platform.name}${programSuffix(platform.os)}`;
    compile(`${folder}/${name}`, flagsFor(platform));
    return `${Bun.CryptoHasher.hash("sha256", readFileSync(`${folder}/${name}`), "hex")}  ${name}\n`;
  });
  writeFileSync(`${folder}/SHA256SUMS`, checksums.join(""));
}

if (args.includes("--all")) buildAll(resolve(root, destination ?? "dist/release"));
else if (args[0] === "--platform") buildOne(resolve(root, args[2] ?? ""), flagsFor(platformNamed(args[1] ?? "")));
else buildOne(resolve(root, destination ?? "dist/mendcode"), args.includes("--quick") ? ["--bytecode"] : NATIVE);
