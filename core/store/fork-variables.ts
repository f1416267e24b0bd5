/** What the commands that run in a fork's checkout are told about it. */

import { lstatIfPresent } from "../../git/base/disk";
import type { Location } from "../../git/base/location";
import { unlessDamaged } from "../base/errors";
import { allForkWorktrees, forkOfWorktree } from "./fork-worktree";
import { projectFolder } from "./projects";

/** Below the ports that systems give to outgoing connections. Each fork has ten, for a project with several servers. */
const FIRST_PORT = 20_000;
const PORTS_PER_FORK = 10;
const BLOCKS = 1000;

/** Starting from the id keeps the forks of different projects apart too, nearly always. */
function portOf(session: string, attempt = 0): number {
  return FIRST_PORT + ((Bun.hash.crc32(session) + attempt) % BLOCKS) * PORTS_PER_FORK;
}

function isFree(port: number): boolean {
  try {
    Bun.listen({ hostname: "127.0.0.1", port, exclusive: true, socket: { data() {} } }).stop(true);
    return true;
  } catch {
    return false;
  }
}

/** A port that no fork of the repository has, and on which nothing listens. To keep it, hold the lock until it is noted. */
export function freePort(location: Location, session: string): number {
  const taken = new Set(allForkWorktrees(location).map((fork) => fork.port ?? portOf(fork.session)));
  const untaken = Array.from({ length: BLOCKS }, (_, attempt) => portOf(session, attempt)).filter(
    (port) => !taken.has(port),
  );
  // A sandbox may forbid all listening.
  return untaken.find(isFree) ?? untaken[0] ?? portOf(session);
}

/** The user's own checkout: this one, or the one from which this fork's descends. */
export function projectOf(location: Location): string {
  const fork = unlessDamaged(() => forkOfWorktree(location));
  if (!fork) return location.root;
  return fork.project !== undefined && lstatIfPresent(fork.project) ? fork.project : projectFolder(location);
}

export function checkoutVariables(project: string, port: number): Record<string, string> {
  return { MENDCODE_PROJECT: project, MENDCODE_PORT: String(port) };
}

/** Undefined unless the worktree was made for a fork. */
export function forkVariables(location: Location): Record<string, string> | undefined {
  const fork = unlessDamaged(() => forkOfWorktree(location));
  return fork && checkoutVariables(projectOf(location), fork.port ?? portOf(fork.session));
}
