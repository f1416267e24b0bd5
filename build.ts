import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { gatherBinaries } from "./release/binaries";
import { compileIfStale, flagsFor, NATIVE, QUICK, ROOT } from "./release/compile";
import { packPackages } from "./release/packages";
import { PLATFORM_NAMES, PLATFORMS, programName, releaseName } from "./release/platforms";
import { Refusal, reportingRefusals } from "./release/refusal";

const USAGE = `Usage:
  bun build.ts [--quick] [OUTFILE]         compiles dist/mendcode, unless it is up to date
  bun build.ts --platform NAME [OUTFILE]   does the same for one platform, into dist/platforms/
  bun build.ts --all [FOLDER]              compiles for every platform into dist/release/, with checksums
      --native FOLDER                      takes the binaries that are in this folder as they are
      --packages                           also packs the npm packages`;

const OPTIONS = {
  quick: { type: "boolean" },
  platform: { type: "string" },
  all: { type: "boolean" },
  native: { type: "string" },
  packages: { type: "boolean" },
} as const;

function readArguments(): ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true }>> {
  try {
    return parseArgs({ options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new Refusal(`${(error as Error).message}\n${USAGE}`);
  }
}

async function buildRelease(folder: string, nativeFolder: string | undefined, withPackages: boolean): Promise<void> {
  await gatherBinaries(folder, nativeFolder && resolve(ROOT, nativeFolder));
  if (withPackages) await packPackages(folder);
}

async function buildPlatform(name: string, outfile: string | undefined): Promise<void> {
  const platform = PLATFORMS.find((platform) => platform.name === name);
  if (!platform) throw new Refusal(`There is no platform "${name}". Name one of ${PLATFORM_NAMES}.`);
  await compileIfStale(resolve(ROOT, outfile ?? `dist/platforms/${releaseName(platform)}`), flagsFor(platform));
}

await reportingRefusals(async () => {
  const { values, positionals } = readArguments();
  const { quick, platform, all, native, packages = false } = values;
  const [destination] = positionals;
  if (all && platform !== undefined) throw new Refusal(`Give --all or --platform, not both.\n${USAGE}`);
  if (!all && (native !== undefined || packages)) throw new Refusal(`--native and --packages need --all.\n${USAGE}`);

  if (all) return buildRelease(resolve(ROOT, destination ?? "dist/release"), native, packages);
  if (platform !== undefined) return buildPlatform(platform, destination);
  return compileIfStale(resolve(ROOT, destination ?? `dist/${programName(process.platform)}`), quick ? QUICK : NATIVE);
});
