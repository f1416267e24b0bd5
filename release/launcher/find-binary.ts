import { createRequire } from "node:module";
import { version } from "../../package.json";
import { type Machine, PLATFORM_NAMES, packageName, platformFor, programName } from "../platforms";
import { Refusal } from "../refusal";

const require = createRequire(import.meta.url);

const REINSTALL = "Install mendcode again on this machine, with --include=optional.";

function installedVersion(name: string): string | undefined {
  try {
    return require(`${name}/package.json`).version;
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
  if (installed !== version)
    throw new Refusal(`mendcode is at version ${version}, but ${name} is at ${installed}. ${REINSTALL}`);
  return require.resolve(`${name}/${programName(platform.os)}`);
}
