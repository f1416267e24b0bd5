// @ts-check
/** npm runs this before it packs, and for an install from git. The package then holds the finished binary. */
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** Bun's package uses this name on every platform. */
const BUN = "node_modules/bun/bin/bun.exe";

/**
 * With --global, npm links its temporary clone in place of the package's folder, and would unpack the clone onto itself.
 * @returns {void}
 */
function unlinkTemporaryClone() {
  const packages = process.platform === "win32" ? "node_modules" : "lib/node_modules";
  const installed = join(process.env.npm_config_global_prefix ?? "", packages, "mendcode");
  const isLinkToHere =
    existsSync(installed) && lstatSync(installed).isSymbolicLink() && realpathSync(installed) === realpathSync(".");
  if (!isLinkToHere || !/[/\\]git-clone/.test(process.cwd())) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

/**
 * @param {string} program
 * @param {string[]} args
 * @returns {void}
 */
function run(program, ...args) {
  const { status, error } = spawnSync(resolve(program), args, { stdio: "inherit" });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

// For an install from git it runs twice, and the first time is too early for what follows.
if (process.env.MENDCODE_INSTALLING || process.env._PACOTE_NO_PREPARE_) process.exit(0);

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
unlinkTemporaryClone();
if (!existsSync(BUN)) run(process.execPath, ".ci/install.js");
run(BUN, "build.ts");
run(BUN, ".ci/library.ts");
if (process.platform === "win32") run(BUN, "release/bundle.ts", "launcher/windows-command.ts", "dist/mendcode");
