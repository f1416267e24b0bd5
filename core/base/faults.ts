import { appendFileSync } from "node:fs";
import { inFolderOf, lstatIfPresent, readIfPresent, replaceFile } from "../../git/base/disk";
import { type Environment, findDataHome } from "../../git/base/environment";
import { platform } from "../../git/platform/current";
import { withoutSecrets } from "../secrets/unnumbered";
import { preview } from "./text";

const MAX_LOG_BYTES = 64 << 10;

export interface Fault {
  at: number;
  message: string;
}

export function faultLog(cacheDir: string): string {
  return `${cacheDir}/faults.log`;
}

/** For faults that arise before any repository is known. With no home, it is a path at which nothing can be. */
export function strayFaultsFolder(env: Environment): string {
  return `${findDataHome(env) ?? platform.nullDevice}/mendcode`;
}

/** Logs a failure that cannot be printed, such as a hook's, for `status` to show later. It never throws. */
export function logFault(folder: string, at: number, message: string): void {
  const file = faultLog(folder);
  try {
    if ((lstatIfPresent(file)?.size ?? 0) > MAX_LOG_BYTES)
      replaceFile(file, readIfPresent(file)?.subarray(-MAX_LOG_BYTES / 2) ?? "");
    const line = `${new Date(at).toISOString()} ${preview(withoutSecrets(message), 600)}\n`;
    inFolderOf(file, () => appendFileSync(file, line));
  } catch {
    // A full disk must not turn a logged fault into a broken agent.
  }
}

/** Oldest first. */
export function readFaults(folder: string): Fault[] {
  const text = readIfPresent(faultLog(folder))?.toString() ?? "";
  return Array.from(text.matchAll(/^(\d{4}-\S+Z) (.*)$/gm), ([, time = "", message = ""]) => ({
    at: Date.parse(time),
    message,
  }));
}
