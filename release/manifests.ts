/** The package.json of each package in a release. */
import source from "../package.json";
import { PLATFORMS, type Platform, packageName } from "./platforms";

export interface Manifest {
  name: string;
  version: string;
  [field: string]: unknown;
}

/** A package installed from a clone has its binary at this path, so hooks written by that one keep working. */
export const COMMAND: string = source.bin.mendcode;

export const POSTINSTALL = "dist/postinstall.js";

export function platformManifest(platform: Platform): Manifest {
  return {
    name: packageName(platform),
    version: source.version,
    description: `The mendcode binary for ${platform.name}. The package mendcode installs it.`,
    license: source.license,
    os: [platform.os],
    cpu: [platform.cpu],
    libc: platform.libc && [platform.libc],
    // Yarn would otherwise leave the binary inside a zip file.
    preferUnplugged: true,
  };
}

export function mainManifest(): Manifest {
  return {
    name: source.name,
    version: source.version,
    description: source.description,
    license: source.license,
    type: source.type,
    bin: source.bin,
    exports: source.exports,
    // The launcher is a module without an extension, which earlier versions refuse to load.
    engines: { node: ">=20.10" },
    scripts: { postinstall: `node ${POSTINSTALL}` },
    optionalDependencies: Object.fromEntries(PLATFORMS.map((platform) => [packageName(platform), source.version])),
  };
}
