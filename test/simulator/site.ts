/** The folders of one script: clones and remotes, copied from templates so that git need not make each. */
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { Sandbox } from "../support/sandbox";
import { IGNORED_FOLDER, writeFile } from "./files";
import { FIRST_PATHS } from "./steps";

export const BUILT_FILE = `${IGNORED_FOLDER}/built.txt`;
export const FIRST_BUILD = ["L90", "L91", "L92", "L93"];

export class Templates {
  readonly sandbox: Sandbox;

  constructor(parent?: string) {
    this.sandbox = new Sandbox(parent);
    const { sandbox } = this;
    for (const [at, path] of FIRST_PATHS.entries())
      writeFile(
        sandbox.root,
        path,
        [0, 1, 2, 3].map((slot) => `L${at + 1}${slot}`),
      );
    writeFileSync(`${sandbox.root}/.gitignore`, `/${IGNORED_FOLDER}/\n`);
    const env = { GIT_AUTHOR_DATE: "2020-01-01T00:00Z", GIT_COMMITTER_DATE: "2020-01-01T00:00Z" };
    const script = `git init -q --template= && git add -A && git commit -qm First && git branch other
      git init -q --template= --bare ../remote.git`;
    sandbox.ok(["sh", "-ec", script], { env });
  }

  /** From now on each worktree has a watcher, and each scan checks it against a full one. */
  turnWatcherOn(): void {
    this.sandbox.write({ "../home/.config/mendcode/config.yaml": "snapshot: { watch: on }\n" });
    this.sandbox.env.MENDCODE_CHECK_WATCHER = "1";
  }

  [Symbol.dispose](): void {
    rmSync(this.sandbox.base, { recursive: true, force: true });
  }
}

export class Site {
  readonly base: string;
  readonly env: Sandbox["env"];
  private folders = 0;

  constructor(private readonly templates: Templates) {
    this.base = mkdtempSync(`${templates.sandbox.base}/site-`);
    this.env = templates.sandbox.env;
  }

  newFolder(name: string): string {
    return `${this.base}/${name}-${++this.folders}`;
  }

  newClone(): string {
    const root = this.newFolder("clone");
    cpSync(this.templates.sandbox.root, root, { recursive: true });
    return root;
  }

  newRemote(): string {
    const remote = this.newFolder("remote");
    cpSync(`${this.templates.sandbox.base}/remote.git`, remote, { recursive: true });
    return remote;
  }

  /** Undefined if git refuses, as it does when local changes are in the way. */
  git(cwd: string, args: string[], stdin?: string): string | undefined {
    const { exitCode, stdout } = this.templates.sandbox.exec(["git", ...args], { cwd, stdin });
    return exitCode === 0 ? stdout : undefined;
  }

  [Symbol.dispose](): void {
    rmSync(this.base, { recursive: true, force: true });
  }
}
