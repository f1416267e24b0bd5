/** A release's binaries: one for each platform, each checked, and SHA256SUMS. */
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { compile, flagsFor } from "./compile";
import { builtFor } from "./executable";
import { signatureFault } from "./macos-signature";
import { PLATFORMS, type Platform, releaseName } from "./platforms";
import { Refusal } from "./refusal";

function check(file: string, platform: Platform): void {
  const bytes = readFileSync(file);
  const actual = builtFor(bytes);
  const nextStep = `Build it again with \`bun build.ts --platform ${platform.name}\`.`;
  if (actual !== platform) {
    const what = actual ? `a binary for ${actual.name}` : "no binary for any of our platforms";
    throw new Refusal(`${file} is ${what}. ${nextStep}`);
  }
  const fault = platform.os === "darwin" ? signatureFault(bytes) : undefined;
  if (fault) throw new Refusal(`macOS would refuse to run ${file}: ${fault}. ${nextStep}`);
}

/** A misspelt name is refused. It would otherwise get a slower, cross-compiled binary into the release unnoticed. */
function platformsIn(folder: string): Platform[] {
  const names = PLATFORMS.map(releaseName);
  const nextStep = `The folder for --native holds one or more of ${names.join(", ")}.`;
  const files = existsSync(folder) ? readdirSync(folder).filter((file) => !/^\.|\.inputs$/.test(file)) : [];
  if (files.length === 0) throw new Refusal(`There are no binaries in ${folder}. ${nextStep}`);
  const stranger = files.find((file) => !names.includes(file));
  if (stranger) throw new Refusal(`${folder}/${stranger} is not named after a platform. ${nextStep}`);
  return PLATFORMS.filter((platform) => files.includes(releaseName(platform)));
}

/** Takes the binaries that `nativeFolder` holds, and compiles the rest. */
export async function gatherBinaries(folder: string, nativeFolder: string | undefined): Promise<void> {
  const native = nativeFolder === undefined ? [] : platformsIn(nativeFolder);
  for (const platform of native) check(`${nativeFolder}/${releaseName(platform)}`, platform);

  mkdirSync(folder, { recursive: true });
  // Only a folder whose binaries have all passed has checksums.
  rmSync(`${folder}/SHA256SUMS`, { force: true });
  const gather = async (platform: Platform): Promise<string> => {
    const name = releaseName(platform);
    const file = `${folder}/${name}`;
    if (native.includes(platform)) {
      console.error(`Taking ${name} from ${nativeFolder}`);
      copyFileSync(`${nativeFolder}/${name}`, file);
      // A workflow's artifact loses its permissions.
      chmodSync(file, 0o755);
    } else {
      await compile(file, flagsFor(platform));
      check(file, platform);
    }
    return `${Bun.CryptoHasher.hash("sha256", readFileSync(file), "hex")}  ${name}\n`;
  };
  const checksums = await Promise.all(PLATFORMS.map(gather));
  writeFileSync(`${folder}/SHA256SUMS`, checksums.join(""));
}
