import { type Files, Sandbox, sandbox } from "../sandbox";

export const JOURNAL = "refs/mendcode/journal/";

/** A bare remote and two clones of it, each with a home of its own. */
export class Team {
  readonly laptop: Sandbox;
  readonly desktop: Sandbox;
  readonly remote: string;
  private readonly members: Sandbox[] = [];

  constructor(files: Files = { "greet.txt": "hello\n" }) {
    this.laptop = sandbox(files);
    this.members.push(this.laptop);
    this.remote = `${this.laptop.base}/remote.git`;
    this.laptop.sh(`git init -q --bare ${this.remote}; git remote add origin ${this.remote}; git push -q origin main`);
    this.desktop = this.clone();
  }

  clone(...flags: string[]): Sandbox {
    const repo = new Sandbox();
    this.members.push(repo);
    repo.git("clone", "--quiet", ...flags, `file://${this.remote}`, ".");
    repo.applyHistoryMode();
    return repo;
  }

  /** Runs git in the remote. */
  git(...args: string[]): string {
    return this.laptop.git(`--git-dir=${this.remote}`, ...args);
  }

  remoteRefs(): string {
    return this.git("for-each-ref", "refs/mendcode");
  }

  remoteHolds(text: string): boolean {
    return this.git("cat-file", "--batch-all-objects", "--batch").includes(text);
  }

  /** Records a turn on the laptop, and gives the desktop that session as its current one. */
  start(...pushFlags: string[]): string {
    const { session } = this.laptop.turn("One", "echo first > one.txt");
    this.laptop.json("push", ...pushFlags);
    this.desktop.json("fetch");
    this.desktop.json("switch", session);
    return session;
  }

  [Symbol.dispose](): void {
    for (const repo of this.members) repo[Symbol.dispose]();
  }
}

/** What a push or fetch did with each session, sorted. */
export function statuses(repo: Sandbox, ...args: string[]): string[] {
  return repo
    .json(...args)
    .sessions.map(({ status }: { status: string }) => status)
    .sort();
}

/** The prompts of a session's live turns. */
export function prompts(repo: Sandbox, session: string): string[] {
  const turns: { preview: string; reverted: boolean }[] = repo.json("timeline", session).turns;
  return turns.filter(({ reverted }) => !reverted).map(({ preview }) => preview);
}

export function sessionsOf(repo: Sandbox): string[] {
  return repo.git("for-each-ref", "--format=%(refname:lstrip=3)", JOURNAL).split("\n").filter(Boolean);
}

/** The prompts of every session, each as one sorted line. */
export function allLines(repo: Sandbox): string[] {
  return sessionsOf(repo)
    .map((id) => prompts(repo, id).join(" "))
    .sort();
}
