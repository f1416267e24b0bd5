import { BINARY, type Files, type Sandbox, sandbox } from "../sandbox";
import { sed } from "../shell";

/** A parent with one turn, and a fork of it: in a worktree of its own, or in place. */
export class Forked {
  readonly parent: string;
  readonly fork: string;
  readonly directory: string;

  constructor(
    readonly repo: Sandbox,
    readonly place: Place,
  ) {
    this.parent = repo.turn("Begin", "echo begun > begun.txt").session;
    const { session, directory } = repo.json("fork", ...(place === "a worktree" ? ["--worktree", "../fork"] : []));
    [this.fork, this.directory] = [session, directory];
  }

  inFork(script: string): void {
    if (this.place === "place") this.repo.json("switch", this.fork);
    this.repo.ok([BINARY, "run", "-m", "In the fork", "--", "sh", "-ec", script], { cwd: this.directory });
  }

  inParent(script: string): void {
    this.repo.json("switch", this.parent);
    this.repo.turn("In the parent", script);
  }

  editFork(script: string): void {
    this.repo.ok(["sh", "-ec", script], { cwd: this.directory });
  }

  merge(...flags: string[]) {
    return this.repo.json("merge", this.fork, ...flags);
  }

  [Symbol.dispose](): void {
    this.repo[Symbol.dispose]();
  }
}

export const PLACES = ["a worktree", "place"] as const;
export type Place = (typeof PLACES)[number];

export function forked(place: Place, files: Files = {}): Forked {
  return new Forked(sandbox(files), place);
}

/** A command that replaces one line of a file. */
export function setLine(number: number, text: string, path = "f"): string {
  return sed(`${number}s/.*/${text}/`, path);
}
