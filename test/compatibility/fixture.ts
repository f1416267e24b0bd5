/** Unpacks what the release left on disk. `test/fixtures/format-1/README.md` says what each fixture holds. */
import { readlinkSync, renameSync, utimesSync } from "node:fs";
import { resolve } from "node:path";
import { Sandbox } from "../support/sandbox";

const FOLDER = resolve(import.meta.dir, "../fixtures/format-1");
/** Where the release's binary was, and so what its hooks name. */
export const RELEASED_PROGRAM = "/tmp/mendcode-fixture/bin/mendcode";

const sha256 = (text: string) => Bun.CryptoHasher.hash("sha256", text, "hex");
/** How format 1 names a file after a path. */
const hashOf = (path: string) => sha256(path).slice(0, 16);
/** How Claude Code names the folder of a project's logs. */
const slugOf = (path: string) => path.replace(/[^a-zA-Z0-9]/g, "-");
/** How format 1 names the machine that a process runs on. */
const THIS_MACHINE = process.platform === "linux" ? readlinkSync("/proc/self/ns/pid") : process.platform;

/**
 * A fixture in a sandbox, as if the release had made it there. Unpacking runs no mendcode, so the test's first command
 * is the first to meet it. The processes that it records have ended, unless they are to count as `alive`.
 */
export class Fixture extends Sandbox {
  readonly expected;
  readonly ids: Record<string, string>;
  private readonly logFolder = `${this.home}/.claude/projects/${slugOf(this.root)}`;
  private gitDir = `${this.root}/.git`;

  constructor(name: string, { alive = false } = {}) {
    super();
    this.expected = JSON.parse(this.read(`${FOLDER}/${name}/expected.json`));
    this.ids = this.expected.ids;
    this.ok(["tar", "-xpzf", `${FOLDER}/${name}/files.tar.gz`, "--no-same-owner", "-C", this.base]);
    if (!this.exists(this.gitDir)) this.movePrivateRepository();
    this.moveProjectEntry();
    this.moveSettingsBackups();
    for (const logs of this.find("home/.claude/projects/*")) renameSync(logs, this.logFolder);
    for (const pointer of this.find("linked/.git", "project/.git/worktrees/*/gitdir")) this.relocateFile(pointer);
    // A process on another machine cannot be seen, and so may be alive.
    this.moveLocalState(alive ? "elsewhere" : THIS_MACHINE);
    // A dead process's lock is broken at once only if this machine's clock says that it is old.
    for (const lock of this.find("project/.git/refs/**/*.lock")) utimesSync(lock, 1, 1);
  }

  /** The log of a Claude Code conversation. */
  logOf(conversation: string): string {
    return `${this.logFolder}/${conversation}.jsonl`;
  }

  /** The prompts of a session's live turns. */
  prompts(...session: string[]): string[] {
    const { turns } = this.json("timeline", ...session);
    return turns.filter(({ reverted }) => !reverted).map(({ preview }) => preview);
  }

  private find(...patterns: string[]): string[] {
    const options = { cwd: this.base, dot: true, absolute: true, onlyFiles: false };
    return patterns.flatMap((pattern) => [...new Bun.Glob(pattern).scanSync(options)]);
  }

  private relocateFile(file: string): void {
    this.write({ [file]: this.read(file).replaceAll(this.expected.base, this.base) });
  }

  /** Renames the entry of `folder`, if any, that is named after `path`. */
  private rehash(folder: string, path: string): string | undefined {
    const [from, to] = [path.replace(this.base, this.expected.base), path].map((it) => `${folder}/${hashOf(it)}`);
    if (!this.exists(from)) return undefined;
    renameSync(from, to);
    return to;
  }

  private movePrivateRepository(): void {
    this.gitDir = this.rehash(`${this.home}/.local/share/mendcode/repositories`, this.root);
    this.relocateFile(`${this.gitDir}/description`);
  }

  private moveProjectEntry(): void {
    for (const entry of this.find("home/.local/share/mendcode/projects/*")) {
      this.relocateFile(entry);
      renameSync(entry, resolve(entry, "..", hashOf(this.gitDir)));
    }
  }

  private moveSettingsBackups(): void {
    for (const path of Object.keys(this.state()))
      this.rehash(`${this.gitDir}/mendcode/settings`, `${this.root}/${path}`);
  }

  /** What format 1 keeps, for a project under `base`, of the turns that the ACP agent holds. */
  private acpHash(base: string): string {
    const turns = this.expected.exports?.acp?.turns ?? [];
    return sha256(JSON.stringify(JSON.stringify(["ant", `${base}/project`, turns.map(({ turnId }) => `${turnId}:`)])));
  }

  /** Only the commits of local state that name a path or a process are written anew. History keeps its ids. */
  private moveLocalState(machine: string): void {
    const then = this.expected.base;
    const move = (text: string) =>
      text
        .replaceAll(then, this.base)
        .replaceAll(slugOf(then), slugOf(this.base))
        .replaceAll(this.acpHash(then), this.acpHash(this.base))
        .replace(/"machine":"[^"]*"/g, `"machine":"${machine}"`);
    const git = (args: string[], stdin?: string) => this.ok(["git", `--git-dir=${this.gitDir}`, ...args], { stdin });
    const listing = git(["for-each-ref", "--format=%(refname)%00%(raw)%00", "refs/mendcode/local"]);
    const updates = [...listing.matchAll(/(\S+)\0([^\0]*)\0/g)]
      .filter(([, , commit]) => move(commit) !== commit)
      .map(([, ref, commit]) => `update ${ref} ${git(["hash-object", "-t", "commit", "-w", "--stdin"], move(commit))}`);
    git(["update-ref", "--stdin"], updates.join(""));
  }
}
