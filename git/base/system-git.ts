import { platform } from "../platform/current";
import type { SystemShell } from "../platform/interface";
import { isAbsolute, ownPath } from "../platform/paths";
import type { Environment } from "./environment";
import { GitError } from "./errors";
import type { Location } from "./location";
import { giveNewFilesIn } from "./ownership";

export interface GitTarget {
  location: Location;
  env: Environment;
  /** For a project's private repository: the project's common directory, whose config and objects git also reads. */
  project?: string;
}

/** Set it empty for a command that must store all that it needs, and so may not rely on the project's objects. */
export const BORROWED_OBJECTS = "GIT_ALTERNATE_OBJECT_DIRECTORIES";

export interface GitOptions {
  input?: string | Buffer;
  /** An open file that takes the output, in place of the result. */
  outputFd?: number;
  /** Exit statuses besides 0 that do not count as a failure. */
  accept?: readonly number[];
  /** Variables to add. Inherited `GIT_*` variables are dropped, apart from `GIT_CONFIG_*`. */
  env?: Environment;
}

/** Looks only in PATH's absolute folders. A relative one, such as `.`, would let the repository supply the program. */
export function findProgram(name: string, env: Environment): string | undefined {
  const folders = (env.PATH ?? "").split(platform.pathDelimiter).filter((folder) => isAbsolute(folder));
  if (folders.length === 0) return undefined;
  const found = Bun.which(name, { PATH: folders.join(platform.pathDelimiter) });
  return found ? ownPath(found) : undefined;
}

export function findGit(env: Environment): string | undefined {
  return findProgram("git", env);
}

export function systemShell(env: Environment): SystemShell {
  return platform.shell(env, () => findGit(env));
}

export function withoutGitVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith("GIT_")));
}

/** The variables by which the user configures git. In a container they are often what sets `safe.directory`. */
function configVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith("GIT_CONFIG_")));
}

export interface GitOutput {
  stdout: string;
  stderr: string;
}

export function runGit(target: GitTarget, args: readonly string[], options: GitOptions = {}): string {
  return spawnGit(target, args, options).stdout;
}

/** How to run the system's git on our repository alone, with its hooks and lazy fetching off. */
function invocation(
  { location, env, project }: GitTarget,
  args: readonly string[],
  added?: Environment,
): { cmd: string[]; cwd: string; env: Environment; windowsHide: boolean } {
  const git = findGit(env);
  if (!git) throw new GitError("unsupported", "This needs git, which is not on PATH.", "Install git and try again.");
  const where = location.isPrivate ? [`--git-dir=${location.gitDir}`] : [];
  if (project) where.push("-c", `include.path=${project}/config`, "-c", "core.bare=true");
  // In quotes, since a colon would otherwise end the path.
  const borrowed = project && { [BORROWED_OBJECTS]: `"${project.replace(/["\\]/g, "\\$&")}/objects"` };
  return {
    cmd: [git, ...where, "-c", `core.hooksPath=${platform.nullDevice}`, "-c", "core.fsmonitor=false", ...args],
    cwd: location.root,
    // Started by a background process, git would open a console window. But ssh may need ours, to ask for a passphrase.
    windowsHide: !args.some((word) => ["push", "fetch", "ls-remote"].includes(word)),
    env: {
      ...withoutGitVariables(env),
      ...configVariables(env),
      GIT_NO_LAZY_FETCH: "1",
      GIT_TERMINAL_PROMPT: "0",
      LC_ALL: "C",
      ...borrowed,
      ...added,
    },
  };
}

/** For output that is too long to hold. The caller checks the exit status. */
export function startGit(
  target: GitTarget,
  args: readonly string[],
  stdin: Blob | ReadableStream,
): Bun.Subprocess<Blob | ReadableStream, "pipe", "ignore"> {
  return Bun.spawn({ ...invocation(target, args), stdin, stdout: "pipe", stderr: "ignore" });
}

export function runGitForBytes(target: GitTarget, args: readonly string[], options: GitOptions = {}): Buffer {
  return spawnChecked(target, args, options).stdout ?? Buffer.alloc(0);
}

export function spawnGit(target: GitTarget, args: readonly string[], options: GitOptions): GitOutput {
  const { stdout, stderr } = spawnChecked(target, args, options);
  return { stdout: stdout?.toString() ?? "", stderr: stderr.toString() };
}

function spawnChecked(
  target: GitTarget,
  args: readonly string[],
  options: GitOptions,
): { stdout: Buffer | undefined; stderr: Buffer } {
  using _given = giveNewFilesIn(target.location.commonDir);
  const result = Bun.spawnSync({
    ...invocation(target, args, options.env),
    stdin: options.input === undefined ? "ignore" : Buffer.from(options.input),
    stdout: options.outputFd ?? "pipe",
  });
  if (result.exitCode !== 0 && !options.accept?.includes(result.exitCode)) {
    const reason = result.stderr.toString().trim() || `it ended with ${result.signalCode ?? result.exitCode}`;
    throw new GitError("git_failed", `git failed: ${reason}`, "Fix the problem that git reports, then try again.");
  }
  return result;
}
