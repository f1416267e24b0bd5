import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { type Machine, PLATFORM_NAMES, packageName, platformFor, programName } from "../platforms";
import { Refusal } from "../refusal";

/** Resolves from the bundled script, which lies in the main package's `dist/`. */
const load = createRequire(import.meta.url);

const REINSTALL = "Install mendcode again on this machine, with --include=optional.";

function installedVersion(name: string): string | undefined {
  try {
    return load(`${name}/package.json`).version;
  } catch {
    return undefined;
  }
}

/** The path of the binary in the platform's package. */
export function findBinary(machine: Machine): string {
  const platform = platformFor(machine);
  if (!platform)
    throw new Refusal(`mendcode has no binary for ${machine.os} on ${machine.cpu}. Use one of ${PLATFORM_NAMES}.`);
  const name = packageName(platform);
  const installed = installedVersion(name);
  if (installed === undefined)
    throw new Refusal(`The package ${name}, which holds mendcode's binary, is not installed. ${REINSTALL}`);
  const { version } = load("../package.json");
  if (installed !== version)
    throw new Refusal(`mendcode is at version ${version}, but ${name} is at ${installed}. ${REINSTALL}`);
  const binary = join(load.resolve(`${name}/package.json`), "..", programName(platform.os));
  if (!existsSync(binary)) throw new Refusal(`The binary is missing from ${name}. ${REINSTALL}`);
  return binary;
}
