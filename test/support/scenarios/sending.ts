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

/** A picture of one pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);
