import { type GitTarget, runGit } from "../base/system-git";
import type { ReflogEntry } from "./reflog";
import { type ProjectHead, type RefMove, type RefStore, refMoved } from "./store";

const REFLOG_ENTRIES = 500;

/** Refs through the system's git, for reftable repositories. */
export class SystemRefs implements RefStore {
  constructor(private readonly target: GitTarget) {}

  read(name: string): string | undefined {
    return this.ask("rev-parse", "--verify", "--quiet", name);
  }

  list(prefix: string): Map<string, string | undefined> {
    const lines = runGit(this.target, ["for-each-ref", "--format=%(refname) %(objectname)", prefix]);
    return new Map(Array.from(lines.matchAll(/^(\S+) (\w+)$/gm), ([, name = "", id]) => [name, id]));
  }

  update(...moves: RefMove[]): void {
    const line = ({ name, id, expected }: RefMove) =>
      expected ? `update ${name} ${id} ${expected}\n` : `create ${name} ${id}\n`;
    try {
      this.write(moves.map(line).join(""));
    } catch (error) {
      const moved = moves.find(({ name, expected }) => this.read(name) !== expected);
      throw moved ? refMoved(moved.name) : error;
    }
  }

  remove(names: readonly string[]): void {
    this.write(names.map((name) => `delete ${name}\n`).join(""));
  }

  head(): ProjectHead {
    const branch = this.ask("symbolic-ref", "--quiet", "HEAD")?.replace(/^refs\/heads\//, "");
    return { commit: this.read("HEAD"), branch };
  }

  reflog(name: string): ReflogEntry[] {
    const args = ["reflog", "show", `--max-count=${REFLOG_ENTRIES}`, "--format=%H %gs", name, "--"];
    const lines = [...runGit(this.target, args, { accept: [128] }).matchAll(/^(\w+) ?(.*)$/gm)].reverse();
    return lines.map(([, to = "", action = ""], position) => ({ from: lines[position - 1]?.[1], to, action }));
  }

  private ask(...args: string[]): string | undefined {
    return runGit(this.target, args, { accept: [1] }).trim() || undefined;
  }

  private write(input: string): void {
    const settings = ["core.fsync=reference", "core.logAllRefUpdates=false", "reftable.lockTimeout=2000"];
    runGit(this.target, [...settings.flatMap((setting) => ["-c", setting]), "update-ref", "--stdin"], { input });
  }
}
