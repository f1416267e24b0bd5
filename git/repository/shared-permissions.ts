import { platform } from "../platform/current";
import type { GitConfig } from "./config";

/**
 * Widens the umask as `core.sharedRepository` asks, until the result is disposed of.
 * A folder of objects that only we could write to would break git for the repository's other users.
 */
export function shareNewFiles(config: GitConfig): Disposable | undefined {
  const granted = grantedBits(config);
  if (granted === 0) return undefined;
  return platform.setUmask(platform.umask() & ~granted);
}

/** Until the result is disposed of, only their owner can read new files. */
export function keepNewFilesPrivate(): Disposable {
  return platform.setUmask(0o077);
}

export function isShared(config: GitConfig): boolean {
  return grantedBits(config) !== 0;
}

function grantedBits(config: GitConfig): number {
  const setting = config.get("core.sharedrepository") ?? "";
  if (/^(?:all|world|everybody|2)$/.test(setting)) return 0o075;
  if (/^0?[67][0-7]{2}$/.test(setting)) {
    const bits = Number.parseInt(setting, 8) & 0o066;
    return bits | ((bits & 0o044) >> 2);
  }
  return setting === "group" || config.flag("core.sharedrepository") ? 0o070 : 0;
}
