/** Programs for any platform, unpacked from their makers' npm packages into `.agents/platforms/`. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { devDependencies } from "../../package.json";
import { INSTALL_FOLDER, PROGRAMS } from "../agents/programs";

function install(name: string, version: string, file: string): string {
  const folder = join(INSTALL_FOLDER, "platforms", `${name.replace(/\W/g, "-")}-${version}`);
  const path = join(folder, "node_modules", name, file);
  // npm writes its own list of packages last.
  if (existsSync(join(folder, "node_modules", ".package-lock.json"))) return path;
  // Without `--force`, npm refuses a package for another platform.
  const flags = ["--force", "--no-save", "--ignore-scripts", "--no-audit", "--no-fund"];
  const { success, stderr } = Bun.spawnSync(["npm", "install", "--prefix", folder, ...flags, `${name}@${version}`]);
  if (!success) throw new Error(`${name} could not be installed\n${stderr}`);
  return path;
}

export function installClaude(platform = `${process.platform}-${process.arch}`): string {
  const { name, version } = PROGRAMS.claude;
  return install(`${name}-${platform}`, version, platform.startsWith("win32") ? "claude.exe" : "claude");
}

export function installBunForWindows(): string {
  return install("@oven/bun-windows-x64", devDependencies.bun, "bin/bun.exe");
}
