/** A scratch project for the core suite, which has to run with no git, no `sh` and no Unix tools. */

import fs from "node:fs";
import git from "isomorphic-git";
import { platform } from "../../../git/platform/current";
import { BINARY, type Files, Sandbox } from "../../support/sandbox";

export const IS_WINDOWS = process.platform === "win32";

/** What a Windows program needs in order to start. `Path` is spelt as Windows spells it. */
function windowsVariables(home: string, temporary: string) {
  const { SystemRoot, ComSpec, PATHEXT, PATH } = process.env;
  const folders = { USERPROFILE: home, APPDATA: `${home}\\Roaming`, LOCALAPPDATA: `${home}\\Local` };
  return { SystemRoot, ComSpec, PATHEXT, Path: PATH, ...folders, TEMP: temporary, TMP: temporary };
}

export class Project extends Sandbox {
  constructor() {
    super();
    fs.mkdirSync(`${this.base}/tmp`);
    // It leads to the stand-in for macOS's library.
    this.env.LD_LIBRARY_PATH = process.env.LD_LIBRARY_PATH;
    if (!IS_WINDOWS) return;
    for (const name of ["HOME", "PATH"]) delete this.env[name];
    Object.assign(
      this.env,
      windowsVariables(fs.realpathSync.native(this.home), fs.realpathSync.native(`${this.base}/tmp`)),
    );
  }

  /** Commits these files with these modes, whatever the disk can hold. */
  async commit(files: Files, modes: Record<string, number> = {}): Promise<void> {
    const repository = { fs, dir: this.root };
    await git.init({ ...repository, defaultBranch: "main" });
    this.write(files);
    for (const [filepath, content] of Object.entries(files)) {
      const oid = await git.writeBlob({ ...repository, blob: Buffer.from(content) });
      await git.updateIndex({ ...repository, filepath, oid, add: true, mode: modes[filepath] ?? 0o100644 });
    }
    await git.commit({ ...repository, message: "Start", author: { name: "Test", email: "test@example.com" } });
  }

  /** The arguments that run JavaScript in the project, with `fs` and `at`, which makes a path absolute. */
  script(source: string): string[] {
    const file = `${this.base}/script-${crypto.randomUUID()}.js`;
    const prelude = 'const fs = require("fs"); const at = (path) => process.cwd() + "/" + path;';
    fs.writeFileSync(file, `${prelude}\n${source}`);
    return [process.execPath, file];
  }

  /** The same as one line for a shell. Both `sh` and `cmd.exe` take double quotes. */
  line(source: string): string {
    return this.script(source)
      .map((word) => `"${word}"`)
      .join(" ");
  }

  /** Records a turn that runs JavaScript. */
  runTurn(prompt: string, source: string) {
    return this.json("run", "-m", prompt, "--", ...this.script(source));
  }

  /** Starts a program without blocking the servers of this process. */
  start(argv: string[]) {
    const child = Bun.spawn(argv, { cwd: this.root, env: this.env, stdin: "ignore", stdout: "pipe", stderr: "pipe" });
    const ended = Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
    return { child, ended: ended.then(([exitCode, stdout, stderr]) => ({ exitCode, stdout, stderr })) };
  }

  /** The output of a program that has to succeed. */
  async finish(argv: string[]): Promise<string> {
    const { exitCode, stdout, stderr } = await this.start(argv).ended;
    if (exitCode !== 0) throw new Error(`${argv.join(" ")} exited ${exitCode}\n${stdout}${stderr}`);
    return stdout;
  }

  async send(...args: string[]) {
    return JSON.parse(await this.finish([BINARY, "--json", "send", ...args]));
  }

  /** The text of every file outside `.git`. */
  texts(): Record<string, string> {
    const visit = (folder: string): [string, string][] =>
      fs.readdirSync(`${this.root}/${folder}`, { withFileTypes: true }).flatMap((entry) => {
        const path = folder + entry.name;
        if (entry.name === ".git") return [];
        return entry.isDirectory() ? visit(`${path}/`) : [[path, this.read(path)]];
      });
    return Object.fromEntries(visit(""));
  }

  /** The modes in the newest snapshot of a session, for the top folder. */
  async recordedModes(session: string): Promise<Record<string, string>> {
    const repository = { fs, dir: this.root };
    const oid = await git.resolveRef({ ...repository, ref: `refs/mendcode/sessions/${session}` });
    const { tree } = await git.readTree({ ...repository, oid, filepath: "worktree" });
    return Object.fromEntries(tree.map(({ path, mode }) => [path, mode]));
  }

  [Symbol.dispose](): void {
    platform.removeTree(this.base);
  }
}

export async function project(files: Files = { "a.txt": "one\n" }, modes?: Record<string, number>): Promise<Project> {
  const made = new Project();
  await made.commit(files, modes);
  return made;
}

const PATIENCE_MS = 30_000;

export async function until(condition: () => boolean): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!condition()) {
    if (Date.now() > deadline) throw new Error(`this never came true: ${condition}`);
    await Bun.sleep(50);
  }
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // In a container, nobody may collect a process that has ended.
    return !fs.existsSync("/proc/self") || !/\) Z/.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
