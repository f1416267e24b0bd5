import type { Platform } from "./interface";
import { linux } from "./linux";
import { macos } from "./macos";
import { windows } from "./windows";

function choose(): Platform {
  if (process.platform === "linux") return linux;
  return process.platform === "win32" ? windows : macos;
}

export const platform: Platform = choose();
