/** Unpacks what an earlier version left on disk. Each format's folder in `test/fixtures/` has a README. */
import { renameSync, utimesSync } from "node:fs";
import { resolve } from "node:path";
import { Sandbox } from "../support/sandbox";
import { THIS_MACHINE } from "../support/system/processes";

const FIXTURES = resolve(import.meta.dir, "../fixtures");
/** Where the release's binary was, and so what its hooks name. */
export const RELEASED_PROGRAM = "/tmp/mendcode-fixture/bin/mendcode";

const sha256 = (text: string) => Bun.CryptoHasher.hash("sha256", text, "hex");
/** How format 1 names a file after a path. */
const hashOf = (path: string) => sha256(path).slice(0, 16);
/** How Claude Code names the folder of a project's logs. */
const slugOf = (path: string) => path.replace(/[^a-zA-Z0-9]/g, "-");

/**
 * A fixture in a sandbox, as if the release had made it there. Unpacking runs no mendcode, so the test's first command
 * is the first to meet it. The processes that it records have ended, unless they are to count as `alive`.
 */
export class Fixture extends Sandbox {
  readonly expected;
  readonly ids: Record<string, string>;
  private readonly logFolder = `${this.home}/.claude/projects/${slugOf(this.root)}`;
  private gitDir = `${this.root}/.git`;

  constructor(name: string, { alive = false, format = 1 } = {}) {
    super();
    const folder = `${FIXTURES}/format-${format}/${name}`;
    this.expected = JSON.parse(this.read(`${folder}/expected.json`));
    this.ids = this.expected.ids;
    this.ok(["tar", "-xpzf", `${folder}/files.tar.gz`, "--no-same-owner", "-C", this.base]);
    if (!this.exists(this.gitDir)) this.movePrivateRepository();
    this.moveProjectEntry();
    this.moveSettingsBackups();
    for (const logs of this.find("home/.claude/projects/*")) renameSync(logs, this.logFolder);
    for (const pointer of this.find("linked/.git", "project/.git/worktrees/*/gitdir")) this.relocateFile(pointer);
    // A process on another machine cannot be seen, and so may be alive.
    const move = this.mover(alive ? "elsewhere" : THIS_MACHINE);
    this.moveLocalRefs(move);
    for (const file of this.find("project/.git/mendcode-local/state/*/*", "project/.git/mendcode-local/spool/*.json"))
      this.write({ [file]: move(this.read(file)) });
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

  /** Rewrites a piece of local state for this place and machine. */
  private mover(machine: string): (text: string) => string {
    const then = this.expected.base;
    return (text: string) =>
      text
        .replaceAll(then, this.base)
        .replaceAll(slugOf(then), slugOf(this.base))
        .replaceAll(this.acpHash(then), this.acpHash(this.base))
        .replace(/"machine":"[^"]*"/g, `"machine":"${machine}"`);
  }

  /** Only the commits of local state that name a path or a process are written anew. History keeps its ids. */
  private moveLocalRefs(move: (text: string) => string): void {
    const git = (args: string[], stdin?: string) => this.ok(["git", `--git-dir=${this.gitDir}`, ...args], { stdin });
    const listing = git(["for-each-ref", "--format=%(refname)%00%(raw)%00", "refs/mendcode/local"]);
    const updates = [...listing.matchAll(/(\S+)\0([^\0]*)\0/g)]
      .filter(([, , commit]) => move(commit) !== commit)
      .map(([, ref, commit]) => `update ${ref} ${git(["hash-object", "-t", "commit", "-w", "--stdin"], move(commit))}`);
    git(["update-ref", "--stdin"], updates.join(""));
  }
}
