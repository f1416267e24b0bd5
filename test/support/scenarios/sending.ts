import { readdirSync, readFileSync } from "node:fs";
import { BINARY, type Sandbox } from "../sandbox";

/** Starts mendcode without blocking, since a scripted model answers from this process. */
export function start(repo: Sandbox, ...args: string[]) {
  const child = Bun.spawn([BINARY, ...args], { cwd: repo.root, env: repo.env, stdio: ["ignore", "pipe", "pipe"] });
  const done = Promise.all([child.exited, child.stdout.text(), child.stderr.text()]).then(
    ([exitCode, stdout, stderr]) => ({ exitCode, stdout, stderr }),
  );
  return { child, done };
}

/** The JSON of a command, whether it succeeds or not, with its exit status. */
export async function result(repo: Sandbox, ...args: string[]) {
  const { exitCode, stdout, stderr } = await start(repo, "--json", ...args).done;
  if (!stdout) throw new Error(`mendcode ${args.join(" ")} exited ${exitCode}\n${stderr}`);
  return { exitCode, ...JSON.parse(stdout) };
}

/** The command lines of the live processes that name a file of this sandbox. Linux only. */
export function processesIn({ base }: Sandbox, ignoredIds = new Set<string>()): string[] {
  return readdirSync("/proc").flatMap((pid) => {
    if (ignoredIds.has(pid)) return [];
    try {
      const [line, environment] = ["cmdline", "environ"].map((file) => readFileSync(`/proc/${pid}/${file}`, "latin1"));
      return environment?.includes(base) && !line?.includes("--auto") ? [line?.replaceAll("\0", " ") ?? ""] : [];
    } catch {
      return [];
    }
  });
}

/** A picture of one pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
