/** Packs a release's binaries as npm packages: one for each platform, and the main one that depends on them. */
import { copyFileSync, cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { bundleForNode } from "./bundle";
import { ROOT } from "./compile";
import { COMMAND, type Manifest, mainManifest, POSTINSTALL, platformManifest } from "./manifests";
import { PLATFORMS, programName, releaseName } from "./platforms";

async function pack(manifest: Manifest, destination: string, fill: (folder: string) => Promise<void>): Promise<void> {
  console.error(`Packing ${manifest.name}…`);
  const folder = mkdtempSync(`${tmpdir()}/mendcode-package-`);
  try {
    writeFileSync(`${folder}/package.json`, `${JSON.stringify(manifest, null, 2)}\n`);
    copyFileSync(`${ROOT}/LICENSE`, `${folder}/LICENSE`);
    await fill(folder);
    await Bun.$`${process.execPath} pm pack --gzip-level 6 --destination ${destination}`.cwd(folder).quiet();
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function fillMain(folder: string): Promise<void> {
  for (const path of ["README.md", "docs"]) cpSync(`${ROOT}/${path}`, `${folder}/${path}`, { recursive: true });
  await Bun.$`${process.execPath} ${ROOT}/.ci/library.ts ${folder}/dist/library`;
  await bundleForNode("launcher/command.ts", `${folder}/${COMMAND}`);
  await bundleForNode("launcher/postinstall.ts", `${folder}/${POSTINSTALL}`);
}

/** The tarballs go into `npm/`, inside the folder that holds the binaries. */
export async function packPackages(releaseFolder: string): Promise<void> {
  const destination = `${releaseFolder}/npm`;
  mkdirSync(destination, { recursive: true });
  for (const earlier of new Bun.Glob("mendcode-*.tgz").scanSync({ cwd: destination, absolute: true })) rmSync(earlier);
  await Promise.all([
    pack(mainManifest(), destination, fillMain),
    ...PLATFORMS.map((platform) =>
      pack(platformManifest(platform), destination, async (folder) =>
        copyFileSync(`${releaseFolder}/${releaseName(platform)}`, `${folder}/${programName(platform.os)}`),
      ),
    ),
  ]);
}
