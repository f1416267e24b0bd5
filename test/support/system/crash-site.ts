import { readdirSync, rmSync, utimesSync } from "node:fs";
import { listIfPresent } from "../../../git/base/disk";
import { HookSession } from "../agents/hooks";
import { BINARY, type Result, type Sandbox, sandbox } from "../sandbox";
import { DiskImage } from "./disk-image";
import { fsck } from "./fsck";
import { addLooseFolders } from "./loose-folders";
import {
  FAULTS,
  type Fault,
  quickStrace,
  ranAlone,
  spawn,
  strace,
  straceFault,
  traceOf,
  type WriteStep,
  wasInjected,
  writeSteps,
} from "./strace";

export interface Operation {
  args: string[];
  stdin?: string;
  /** A first half that can take effect alone, as a command of its own. */
  halfway?: Operation;
}

/** Sets a repository up, and returns the operation that is to be cut short in it. */
export type Scenario = (repo: Sandbox) => Operation;

const START = {
  "edit.txt": "one\n",
  "run.sh": "true\n",
  "gone/old.txt": "old\n",
  swap: "file\n",
  "pair/in.txt": "in\n",
};

/** Modifies, adds, deletes, links, changes permissions, and swaps a file and a folder both ways. */
export const UPHEAVAL = `echo two > edit.txt; chmod 755 run.sh; rm -r gone swap pair
  mkdir -m 775 swap; echo inner > swap/inner.txt; echo flat > pair; ln -s edit.txt link`;

function afterTwoTurns(repo: Sandbox, ...args: string[]): Operation {
  repo.turn("First", "echo first > first.txt");
  repo.turn("Upheaval", UPHEAVAL);
  return { args };
}

/** A fork in place whose one turn is the upheaval. It is the current session. */
function forkWithUpheaval(repo: Sandbox): { session: string; parent: string } {
  repo.turn("First", "echo first > first.txt");
  const fork = repo.json("fork");
  repo.turn("Upheaval", UPHEAVAL);
  return fork;
}

function inShellCall(repo: Sandbox) {
  const agent = new HookSession(repo);
  agent.prompt("Upheaval");
  const end = agent.startCall("Bash", { command: UPHEAVAL });
  repo.sh(UPHEAVAL);
  return { agent, end };
}

export const SCENARIOS = {
  "the first prompt": (repo) => {
    repo.sh(UPHEAVAL);
    const stdin = new HookSession(repo).payload("UserPromptSubmit", { prompt: "Begin", prompt_id: "p1" });
    return { args: ["hook", "claude", "--before-calls"], stdin };
  },
  "a tool step": (repo) => {
    const call = { tool_name: "Bash", tool_input: { command: UPHEAVAL }, tool_use_id: "toolu_1" };
    return { args: ["hook", "claude"], stdin: inShellCall(repo).agent.payload("PostToolUse", call) };
  },
  "a stop": (repo) => {
    const { agent, end } = inShellCall(repo);
    end();
    agent.row("assistant", [{ type: "text", text: "Done." }]);
    return { args: ["hook", "claude"], stdin: agent.payload("Stop", { last_assistant_message: "Done." }) };
  },
  undo: (repo) => afterTwoTurns(repo, "undo"),
  "undo --keep-files": (repo) => afterTwoTurns(repo, "undo", "--keep-files"),
  "undo --ignored": (repo) => {
    repo.write({ ".gitignore": "*.db*\n", ".env": "mine\n", "dev.db": "rows\n", "dev.db-wal": "more rows\n" });
    repo.turn("Tidy up", "rm .env dev.db-wal; : > dev.db; echo two > edit.txt");
    return { args: ["undo", "--ignored"] };
  },
  redo: (repo) => {
    repo.json(...afterTwoTurns(repo, "undo").args);
    return { args: ["redo"] };
  },
  revert: (repo) => afterTwoTurns(repo, "revert", "2"),
  "a fork in place": (repo) => afterTwoTurns(repo, "fork", "1"),
  "fork --worktree": (repo) => afterTwoTurns(repo, "fork", "2", "--worktree", "../forked", "--branch", "try"),
  switch: (repo) => ({ args: ["switch", forkWithUpheaval(repo).parent] }),
  merge: (repo) => {
    const { session, parent } = forkWithUpheaval(repo);
    repo.json("switch", parent);
    repo.turn("Meanwhile", "echo later > first.txt");
    return { args: ["merge", session] };
  },
  "a merge of the current session": (repo) => {
    const { session, parent } = forkWithUpheaval(repo);
    return { args: ["merge", session], halfway: { args: ["switch", parent] } };
  },
  "merge --context-only": (repo) => ({ args: ["merge", forkWithUpheaval(repo).session, "--context-only"] }),
} satisfies Record<string, Scenario>;

const REF_FORMAT = "%(refname) %(subject) %(trailers:key=Mendcode-Event,separator=)";

/**
 * A scan distrusts a file that was written in the last 25 ms, and the next scan opens it again. So how many files a run
 * opens depends on how fast it starts, unless the files that were put back have rested for longer than that.
 */
const REST_MS = 40;

/** The same write in another run. Where random ids have changed its path, it is the nearest call of its kind. */
function closestTo(step: WriteStep, steps: WriteStep[]): WriteStep | undefined {
  const alike = steps
    .filter(({ call }) => call === step.call)
    .sort((a, b) => Math.abs(a.nth - step.nth) - Math.abs(b.nth - step.nth));
  return alike.find(({ path }) => path === step.path) ?? alike[0];
}

/** A repository that can be put back to the moment before an operation, again and again. */
export class CrashSite {
  readonly repo = sandbox(START);
  readonly operation: Operation;

  protected image!: DiskImage;
  /** Until a run shows otherwise, an operation is taken to write from one thread, and to start no program. */
  private runsAlone = true;

  constructor(scenario: Scenario) {
    // A resident would write to the disk while that is being put back, and it serves no hook that is traced.
    this.repo.write({ "../home/.config/mendcode/config.yaml": "resident: false\n" });
    this.operation = scenario(this.repo);
    // Packed, it is quick to copy.
    this.repo.sh("git repack -adq; rm -r .git/hooks");
    this.save();
  }

  /** Makes the present state the one to go back to. */
  save(): void {
    this.image = new DiskImage(this.repo.base, (name) => ["project", "forked", "home"].includes(name), [
      "project",
      "project/.git",
    ]);
  }

  async reset(): Promise<void> {
    this.restore();
    addLooseFolders(`${this.repo.root}/.git/objects`);
  }

  protected restore(): void {
    this.image.restore();
    rmSync(`${this.repo.home}/.local/share/mendcode/projects`, { recursive: true, force: true });
  }

  async sh(script: string): Promise<string> {
    const { exitCode, stdout, stderr } = await spawn(this.repo, ["sh", "-ec", script]);
    if (exitCode !== 0) throw new Error(`${script} exited ${exitCode}\n${stderr}`);
    return stdout + stderr;
  }

  run({ args, stdin } = this.operation, prefix: string[] = []): Promise<Result> {
    return spawn(this.repo, [...prefix, BINARY, ...args], { stdin });
  }

  /** Goes back to the start, runs an operation to its end, and lists what it wrote. */
  async steps(operation = this.operation, restMs = 0): Promise<WriteStep[]> {
    await this.runAfresh(operation, strace(this.repo), restMs);
    return writeSteps(this.repo);
  }

  /** Goes back to the start, and runs an operation into a fault. */
  async fail(fault: Fault, step: WriteStep, operation = this.operation): Promise<Result> {
    // A run now and then opens a file more or fewer, and the fault lands elsewhere: aim again by a new trace.
    let aimed = step;
    for (let attempt = 0; attempt < 8; attempt++) {
      const result = await this.runInto(fault, aimed, operation, attempt === 0 ? 0 : REST_MS);
      if (wasInjected(this.repo, aimed)) return result;
      aimed = closestTo(step, await this.steps(operation, REST_MS)) ?? step;
    }
    throw new Error(`${fault} missed ${step.call} ${step.nth} of ${step.path}:\n${traceOf(this.repo).join("\n")}`);
  }

  private async runAfresh(operation: Operation, prefix: string[], restMs: number): Promise<Result> {
    await this.reset();
    if (restMs > 0) await Bun.sleep(restMs);
    return this.run(operation, prefix);
  }

  private async runInto(fault: Fault, step: WriteStep, operation: Operation, restMs: number): Promise<Result> {
    const injections = FAULTS[fault](step);
    if (this.runsAlone && fault !== "a kill") {
      const result = await this.runAfresh(operation, quickStrace(this.repo, injections), restMs);
      this.runsAlone = ranAlone(this.repo);
      if (this.runsAlone) return result;
    }
    return this.runAfresh(operation, straceFault(this.repo, injections), restMs);
  }

  /** Kills the operation as it is about to put `path` in place. */
  async killAt(path: RegExp): Promise<void> {
    const step = (await this.steps()).find((step) => step.call.startsWith("rename") && path.test(step.path));
    if (!step) throw new Error(`nothing renames ${path}`);
    await this.fail("a kill", step);
  }

  /** Spares the wait after which a dead process's lock on one of mendcode's refs is broken. */
  ageLocks(): void {
    const refs = `${this.repo.root}/.git/refs`;
    for (const name of readdirSync(refs, { recursive: true, encoding: "utf8" })) {
      if (name.endsWith(".lock")) utimesSync(`${refs}/${name}`, 1, 1);
    }
  }

  /** Runs the next command, then describes all that an operation may change, without ids or times. */
  async look() {
    const { repo } = this;
    const { title, turns, running, error } = JSON.parse(await this.timeline());
    const steady = [
      "number",
      "preview",
      "reverted",
      "outcome",
      "hasSnapshot",
      "files",
      "additions",
      "deletions",
      "code",
    ];
    return {
      timeline: JSON.stringify([title, turns, running, error], steady),
      files: repo.state(),
      forked: repo.exists("../forked") ? repo.state(`${repo.base}/forked`) : undefined,
      registered: listIfPresent(`${repo.root}/.git/worktrees`),
      git: this.gitView(),
    };
  }

  protected async timeline(prefix?: string[]): Promise<string> {
    return (await this.run({ args: ["timeline", "--json"] }, prefix)).stdout;
  }

  /** The worktrees, the branches, and the latest commit of each of our refs. */
  protected gitView(): string {
    const { repo } = this;
    const worktrees = repo.git("worktree", "list", "--porcelain").replace(/^HEAD.*\n/gm, "");
    const refs = repo
      .git("for-each-ref", `--format=${REF_FORMAT}`, "refs/heads", "refs/mendcode/journal", "refs/mendcode/sessions")
      .replace(/^(refs\/mendcode\/\w+)\S*/gm, "$1");
    // Only the last line has been trimmed, and which that is depends on the sessions' ids.
    const lines = refs.split("\n").map((line) => line.trimEnd());
    return [worktrees.replaceAll(repo.base, ""), ...lines.sort()].join("\n");
  }

  fsck(): string {
    const gitDir = `${this.repo.root}/.git`;
    return fsck(this.repo, gitDir, readdirSync(`${gitDir}/objects`, { recursive: true, encoding: "utf8" }));
  }

  [Symbol.dispose](): void {
    this.repo[Symbol.dispose]();
  }
}
