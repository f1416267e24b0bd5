// @ts-check
/** Installs the locked packages, Bun among them, unless they are already there. It runs on Node, before there is a Bun. */
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

// `npm install -g` from git would pass its `--global` on.
const NPM_CI = "npm ci --global=false --location=project --include=dev --no-audit --no-fund --loglevel=error";
const STAMP = "node_modules/.installed";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const wanted = createHash("sha256").update(readFileSync("package-lock.json")).digest("hex");

if (!existsSync(STAMP) || readFileSync(STAMP, "utf8") !== wanted) {
  // On Windows npm is a batch file, which only the system's shell can start.
  const hasNpm = spawnSync("npm --version", { shell: true }).status === 0;
  const { status } = spawnSync(hasNpm ? NPM_CI : "bun install", {
    shell: true,
    stdio: ["inherit", 2, 2],
    env: { ...process.env, MENDCODE_INSTALLING: "1" },
  });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(STAMP, wanted);
}
