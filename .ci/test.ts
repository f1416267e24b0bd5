/**
 * Usage: bun .ci/test.ts [--private] ARGS…. Runs `bun test ARGS…` with the sandboxes in memory, where that is possible.
 * The tests make, sync and delete a great many small files, and on a disk much of their time goes to that.
 * `--private` adds the files of test/private-sample.txt, and gives each repository a private history.
 */
import { accessSync, chmodSync, constants, mkdtempSync, readFileSync, rmSync, statfsSync } from "node:fs";
import { resolve } from "node:path";
import { endAs, passThrough } from "../release/launcher/pass-through";

const ROOT = resolve(import.meta.dir, "..");
const MEMORY = "/dev/shm";
const BYTES_NEEDED = 2_048_000_000;

/** Only Linux has the folder. A container's is often too small, or forbids running the scripts that tests write. */
function isMemoryUsable(): boolean {
  try {
    accessSync(MEMORY, constants.W_OK);
    const { bavail, bsize } = statfsSync(MEMORY);
    return bavail * bsize >= BYTES_NEEDED && !/ \/dev\/shm .*noexec/.test(readFileSync("/proc/mounts", "utf8"));
  } catch {
    return false;
  }
}

const env = { ...process.env };
const args = process.argv.slice(2);
if (args[0] === "--private") {
  env.MENDCODE_PRIVATE = "1";
  args.splice(0, 1, ...readFileSync(`${ROOT}/test/private-sample.txt`, "utf8").trim().split(/\s+/));
}

const scratch = !env.MENDCODE_SCRATCH && isMemoryUsable() ? mkdtempSync(`${MEMORY}/mendcode-`) : undefined;
if (scratch) {
  env.MENDCODE_SCRATCH = scratch;
  // Some tests run mendcode as another user.
  chmodSync(scratch, 0o755);
}

const ending = await passThrough(process.execPath, ["test", ...args], { cwd: ROOT, env });

if (scratch) {
  // A test that was stopped may have left a folder that cannot be read or written.
  Bun.spawnSync(["chmod", "-R", "u+rwx", scratch]);
  rmSync(scratch, { recursive: true, force: true });
}
endAs(ending);
