import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, resolve } from "node:path";

export const BINARY = process.env.MENDCODE_BINARY ?? resolve(import.meta.dir, "../../dist/mendcode");

/** Where sandboxes are made. `.ci/test.ts` points this at a folder in memory. */
export const SCRATCH = process.env.MENDCODE_SCRATCH || tmpdir();

/** `npm run test:private` sets this, and each repository then starts as `init --private` leaves it. */
export const IS_PRIVATE = Boolean(process.env.MENDCODE_PRIVATE);
const PRIVATE_HISTORY = ".git/mendcode-private";

export interface Result {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** A null removes the file. */
export type Files = Record<string, string | Uint8Array | null>;

export interface ExecOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  stdin?: string | Uint8Array;
}

/** A scratch project with a home of its own and an otherwise empty environment. */
export class Sandbox {
  /** Holds the project, the home, and anything else that a test needs beside them. */
  readonly base: string;
  readonly root: string;
  readonly home: string;
  readonly env: Record<string, string | undefined>;

  constructor(parent = SCRATCH) {
    this.base = realpathSync(mkdtempSync(`${parent}/mendcode-test-`));
    this.root = `${this.base}/project`;
    this.home = `${this.base}/home`;
    this.env = { PATH: process.env.PATH, HOME: this.home, TZ: "UTC" };
    mkdirSync(this.root);
    mkdirSync(this.home);
    const identity = "[user]\nname = Test\nemail = test@example.com\n";
    writeFileSync(
      `${this.home}/.gitconfig`,
      `${identity}[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n`,
    );
  }

  exec(argv: string[], { cwd = this.root, env, stdin }: ExecOptions = {}): Result {
    const result = Bun.spawnSync(argv, {
      cwd,
      env: { ...this.env, ...env },
      stdin: stdin === undefined ? "ignore" : Buffer.from(stdin),
    });
    return { exitCode: result.exitCode ?? -1, stdout: result.stdout.toString(), stderr: result.stderr.toString() };
  }

  /** The output of a program that has to succeed. */
  ok(argv: string[], options?: ExecOptions): string {
    const { exitCode, stdout, stderr } = this.exec(argv, options);
    if (exitCode !== 0) throw new Error(`${argv.join(" ")} exited ${exitCode}\n${stdout}${stderr}`);
    return stdout;
  }

  run(...args: string[]): Result {
    return this.exec([BINARY, ...args]);
  }

  /** The JSON of a mendcode command that has to succeed. */
  json(...args: string[]) {
    return JSON.parse(this.ok([BINARY, "--json", ...args]));
  }

  /** The error of a mendcode command that has to be refused. */
  refusal(...args: string[]): { code: string; message: string; hint: string } {
    const { exitCode, stdout } = this.run("--json", ...args);
    if (exitCode !== 1) throw new Error(`mendcode ${args.join(" ")} exited ${exitCode}, not 1\n${stdout}`);
    return JSON.parse(stdout).error;
  }

  git(...args: string[]): string {
    const isAboutHistory =
      IS_PRIVATE && this.exists(PRIVATE_HISTORY) && args.some((arg) => /\bmendcode\/|^refs\/mendcode/.test(arg));
    return this.ok([
      "git",
      ...(isAboutHistory ? [`--git-dir=${PRIVATE_HISTORY}`, "-c", `include.path=${this.root}/.git/config`] : []),
      ...args,
    ]).trimEnd();
  }

  /** Call it on a new repository or clone. */
  applyHistoryMode(): void {
    if (IS_PRIVATE) this.git("init", "--quiet", "--bare", PRIVATE_HISTORY);
  }

  /** What a private history has put among the user's refs and commits, or lacks of its own. Empty when all is well. */
  privacyFaults(): string {
    return this.sh(`git for-each-ref refs/mendcode
      git cat-file --batch-all-objects --batch | grep -a '^Mendcode-' || true
      git --git-dir=${PRIVATE_HISTORY} fsck --no-dangling --no-progress 2>&1 | grep -v '^notice: ' || true`);
  }

  sh(script: string): string {
    return this.ok(["sh", "-ec", script]);
  }

  write(files: Files): void {
    for (const [path, content] of Object.entries(files)) {
      const full = resolve(this.root, path);
      if (content === null) rmSync(full, { recursive: true });
      else {
        mkdirSync(dirname(full), { recursive: true });
        writeFileSync(full, content);
      }
    }
  }

  read(path: string): string {
    return readFileSync(resolve(this.root, path), "utf8");
  }

  exists(path: string): boolean {
    return existsSync(resolve(this.root, path));
  }

  /** Records a turn that runs a shell script or writes files. */
  turn(prompt: string, work: string | Files, ...flags: string[]): { session: string; turn: number } {
    if (typeof work === "string") return this.json("run", "-m", prompt, ...flags, "--", "sh", "-ec", work);
    const { session } = this.json("turn", "begin", "-m", prompt, ...flags);
    this.write(work);
    return this.json("turn", "end", "-s", session);
  }

  /** Bytes, type and permissions of everything outside any `.git`, by byte-exact name. */
  state(root = this.root): Record<string, string> {
    const state: Record<string, string> = {};
    const visit = (folder: string) => {
      const at = (path: string) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, "latin1")]);
      for (const name of readdirSync(at(folder), "latin1")) {
        if (name === ".git") continue;
        const path = folder + name;
        const stat = lstatSync(at(path));
        const mode = (stat.mode & 0o7777).toString(8);
        if (stat.isSymbolicLink()) state[path] = `link ${readlinkSync(at(path), "latin1")}`;
        else if (stat.isDirectory()) {
          state[path] = `folder ${mode}`;
          visit(`${path}/`);
        } else if (!stat.isFile()) state[path] = "special";
        else
          state[path] =
            `file ${mode} ${stat.size > 200 ? Bun.hash(readFileSync(at(path))) : readFileSync(at(path), "latin1")}`;
      }
    };
    visit("");
    return state;
  }

  /** The tree that real git makes of the worktree, through an index of its own. */
  gitTree(): string {
    const script =
      'cp -p "$(git rev-parse --git-path index)" "$0" 2>/dev/null || rm -f "$0"; export GIT_INDEX_FILE="$0"; git add -A; git write-tree';
    return this.ok(["sh", "-ec", script, `${this.base}/scratch-index`]).trim();
  }

  /** What `git fsck --strict` complains of. Empty when all is well. */
  fsck(): string {
    const { exitCode, stdout, stderr } = this.exec(["git", "fsck", "--strict", "--no-dangling", "--no-progress"]);
    const complaints = (stdout + stderr).replace(/^notice: .*\n/gm, "");
    return exitCode === 0 ? complaints : `exit ${exitCode}\n${complaints}`;
  }

  [Symbol.dispose](): void {
    const faults = IS_PRIVATE && this.exists(PRIVATE_HISTORY) ? this.privacyFaults() : "";
    const remove = () => rmSync(this.base, { recursive: true, force: true });
    try {
      remove();
    } catch {
      // The test has left a folder that cannot be read or written.
      Bun.spawnSync(["chmod", "-R", "u+rwx", this.base]);
      remove();
    }
    if (faults) throw new Error(`the history is not private, or not whole:\n${faults}`);
  }
}

/** A real repository whose first commit holds `files`. With none, it has no commit yet. */
export function sandbox(files: Files = {}, parent = SCRATCH): Sandbox {
  const repo = new Sandbox(parent);
  repo.git("init", "--quiet");
  repo.applyHistoryMode();
  repo.write(files);
  if (Object.keys(files).length > 0) repo.sh("git add -A; git commit --quiet -m Start");
  return repo;
}

/** For tests that depend on stat data: a disk gives a deleted file's inode number to the next file, and memory does not. */
export function sandboxOnDisk(files: Files = {}): Sandbox {
  return sandbox(files, tmpdir());
}
