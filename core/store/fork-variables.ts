/** What the commands that run in a fork's checkout are told about it. */

import { lstatIfPresent } from "../../git/base/disk";
import type { Environment } from "../../git/base/environment";
import type { Location } from "../../git/base/location";
import { isWithin } from "../../git/base/paths";
import { platform } from "../../git/platform/current";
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

/** Where interpreters and installers look. Activating a project's environment, or direnv, points these into it. */
const PLACES = [
  "PATH",
  "VIRTUAL_ENV",
  "CONDA_PREFIX",
  "PYTHONPATH",
  "NODE_PATH",
  "GEM_HOME",
  "GEM_PATH",
  "CARGO_TARGET_DIR",
];

interface Checkout {
  project: string;
  root: string;
  port: number;
}

/** Left as they are, these would have the checkout run the project's code, and install into the project's environment. */
function movedPlaces({ project, root }: Checkout, env: Environment): [string, string][] {
  const environments = [env.VIRTUAL_ENV, env.CONDA_PREFIX].flatMap((folder) => folder || []);
  const move = (name: string, place: string) => {
    if (!isWithin(place, project) || isWithin(place, root)) return place;
    const moved = root + place.slice(project.length);
    // Any other program that only the project has, such as the agent itself, must still be found.
    const isWanted = name !== "PATH" || environments.some((folder) => isWithin(place, folder)) || lstatIfPresent(moved);
    return isWanted ? moved : place;
  };
  return PLACES.flatMap((name): [string, string][] => {
    const value = env[name]
      ?.split(platform.pathDelimiter)
      .map((place) => move(name, place))
      .join(platform.pathDelimiter);
    return value === undefined || value === env[name] ? [] : [[name, value]];
  });
}

/** What to add to `env` for a command in the checkout. */
export function checkoutVariables(checkout: Checkout, env: Environment): Record<string, string> {
  const moved = Object.fromEntries(movedPlaces(checkout, env));
  return { ...moved, MENDCODE_PROJECT: checkout.project, MENDCODE_PORT: String(checkout.port) };
}

/** Undefined unless the worktree was made for a fork. */
export function forkVariables(location: Location, env: Environment): Record<string, string> | undefined {
  const fork = unlessDamaged(() => forkOfWorktree(location));
  const port = fork && (fork.port ?? portOf(fork.session));
  return port === undefined
    ? undefined
    : checkoutVariables({ project: projectOf(location), root: location.root, port }, env);
}
