/** Compiles the sources into one binary. */
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { bundlePage } from "./page";
import { type Platform, platformFor, thisMachine } from "./platforms";
import { Refusal } from "./refusal";

export const ROOT: string = resolve(import.meta.dir, "..");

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
export const NATIVE: readonly string[] = ["--aot", "--no-compile-function-source", TRIM];

export const QUICK: readonly string[] = ["--bytecode"];

/** For another platform, Bun downloads that platform's runtime from the npm registry, and keeps it in its cache. */
export function flagsFor(platform: Platform): readonly string[] {
  return platform === platformFor(thisMachine()) ? NATIVE : ["--bytecode", TRIM, `--target=bun-${platform.name}`];
}

function sourcesHash(flags: readonly string[]): string {
  const sources = [...new Bun.Glob("{cli,core,git,page,templates}/**/*").scanSync(ROOT)].sort();
  const hasher = new Bun.CryptoHasher("sha256").update(`${Bun.revision} ${flags}`);
  for (const file of [...sources, "package.json", "package-lock.json", "tsconfig.json"])
    hasher.update(file).update(readFileSync(resolve(ROOT, file)));
  return hasher.digest("hex");
}

export async function compile(outfile: string, flags: readonly string[]): Promise<void> {
  console.error(`Building ${outfile}…`);
  await bundlePage(ROOT);
  // Built aside and renamed, so that a hook never finds half a binary. Bun would add a missing `.exe` for Windows.
  const temporary = `${dirname(outfile)}/${process.pid}-${basename(outfile)}.exe`;
  const argv = [process.execPath, "build", ...FLAGS, ...flags, ...ENTRIES, "--outfile", temporary];
  const { exitCode, stdout, stderr } = await Bun.$`${argv}`.cwd(ROOT).quiet().nothrow();
  if (exitCode !== 0) throw new Refusal(`Bun could not build ${outfile}.\n${stdout}${stderr}`);
  renameSync(temporary, outfile);
}

export async function compileIfStale(outfile: string, flags: readonly string[]): Promise<void> {
  const stamp = `${outfile}.inputs`;
  const inputs = sourcesHash([...FLAGS, ...flags]);
  if (existsSync(outfile) && existsSync(stamp) && readFileSync(stamp, "utf8") === inputs) return;
  await compile(outfile, flags);
  writeFileSync(stamp, inputs);
}
