import type { Host } from "../../core/store/workspace";

export function processHost(cwd: string): Host {
  return { cwd, env: process.env, now: Date.now, uuid: () => crypto.randomUUID() };
}
