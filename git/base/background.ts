import type { Environment } from "./environment";

/** Starts a process that outlives this one. Nobody waits for it, and it holds none of this one's pipes open. */
export function startInBackground(argv: string[], place: { cwd: string; env: Environment }): void {
  Bun.spawn(argv, { ...place, stdio: ["ignore", "ignore", "ignore"], detached: true }).unref();
}
