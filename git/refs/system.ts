import { type GitTarget, runGit } from "../base/system-git";
import type { ReflogEntry } from "./reflog";
import { StagedFiles } from "./staged-files";
import { type ProjectHead, type RefChange, type RefMove, type RefStore, refMoved } from "./store";

const REFLOG_ENTRIES = 500;

/** Refs through the system's git, for reftable repositories. */
export class SystemRefs implements RefStore {
  constructor(
    private readonly target: GitTarget,
    private readonly share?: () => Disposable | undefined,
  ) {}

  read(name: string): string | undefined {
    return this.ask("rev-parse", "--verify", "--quiet", name);
  }

  list(prefix: string): Map<string, string | undefined> {
    const lines = runGit(this.target, ["for-each-ref", "--format=%(refname) %(objectname)", prefix]);
    return new Map(Array.from(lines.matchAll(/^(\S+) (\w+)$/gm), ([, name = "", id]) => [name, id]));
  }

  /** A reftable has no loose refs, and compacts itself. */
  looseNames(): string[] {
    return [];
  }

  pack(): void {}

  mayHold(prefix: string): boolean {
    return this.ask("for-each-ref", "--count=1", prefix) !== undefined;
  }

  /** Moves that follow each other go to git together. */
  update(...changes: RefChange[]): void {
    const moves: RefMove[] = [];
    for (const change of changes) {
      if ("text" in change) {
        this.move(moves.splice(0));
        using _shared = this.share?.();
        using staged = new StagedFiles();
        staged.add(change.name, change.text);
        staged.commit();
      } else moves.push(change);
    }
    this.move(moves);
  }

  private move(moves: readonly RefMove[]): void {
    if (moves.length === 0) return;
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
