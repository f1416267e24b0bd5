/**
 * Replaces the launcher with a link to the binary, so that a typed command does not start Node.
 *
 * The link is symbolic. The binary then has one path, inside its platform's package, whether or not this script ran.
 * Hooks name that path, so they outlast an upgrade with --ignore-scripts too.
 */
import { renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { thisMachine } from "../platforms";
import { findBinary } from "./find-binary";

function linkCommand(): void {
  const command = fileURLToPath(new URL("mendcode", import.meta.url));
  const link = `${command}.link`;
  rmSync(link, { force: true });
  symlinkSync(relative(dirname(command), findBinary(thisMachine())), link);
  renameSync(link, command);
}

// Other package managers, and npm on Windows, may have written a script that hands the command's file to Node.
const isCommandRunDirectly = process.platform !== "win32" && process.env.npm_config_user_agent?.startsWith("npm/");

try {
  if (isCommandRunDirectly) linkCommand();
} catch (error) {
  // The install goes on, as it has to for another machine's --os or --cpu. The launcher stays, and explains the same.
  console.error(`warning: ${(error as Error).message}`);
}
