import type { Platform } from "./interface";
import { linux } from "./linux";
import { macos } from "./macos";

function choose(): Platform {
  if (process.platform === "linux") return linux;
  if (process.platform === "darwin") return macos;
  // Windows has no implementation. Without file locks, every command that would write is refused.
  return { ...macos, bindFileLock: () => undefined };
}

export const platform: Platform = choose();
