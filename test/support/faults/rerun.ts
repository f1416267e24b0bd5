/**
 * The promise for the long commands: one that is killed or meets a full disk at any write loses nothing, and when it
 * is run again it ends as an undisturbed run does, with no litter.
 */
import { describe, expect, test } from "bun:test";
import { mkdirSync, utimesSync } from "node:fs";
import { type Result, Sandbox } from "../sandbox";
import { until } from "../scenarios/recording";
import { processesIn } from "../scenarios/sending";
import { FAULTS, type Fault, lacksStrace } from "../system/strace";
import { endState, fsckOf, listed, storedPaths } from "./end-state";
import { chosen, kindOf } from "./sample";
import { TracedRun, type Write } from "./traced-run";

const TIMEOUT_MS = 3_600_000;

export interface Job {
  args: string[];
  /** Asserts that an undisturbed run has done what the scenario is about. */
  verify(answer: ReturnType<Sandbox["json"]>): void;
  /** More to compare than `endState`, which is read first. It may wreck the sandbox. */
  look?(): unknown;
  /** The code of the error by which a second run says that the first had taken effect. */
  alreadyDone?: string;
  addsWorktrees?: boolean;
  /** Runs between the fault and the second run. */
  afterFault?(result: Result): void;
  /** Runs after the second run, before the end state is read. */
  afterRerun?(): void;
}

/** Sets up an empty sandbox, and returns the command that is to be cut short in it. */
export type Scenario = (repo: Sandbox) => Job;

/** A sandbox that can be put back to the moment before a command, again and again. */
class Site {
  readonly job: Job;
  private readonly traced: TracedRun;

  constructor(
    scenario: Scenario,
    readonly repo: Sandbox,
  ) {
    repo.env.TMPDIR = `${repo.base}/tmp`;
    repo.sh("mkdir ../tmp ../saved ../empty; git config --global init.templateDir $PWD/../empty");
    this.job = scenario(repo);
    // With every folder for loose objects in place, the count of calls does not depend on the objects' ids.
    for (const objects of storedPaths(repo).filter((path) => /\/(objects|blobs)$/.test(path)))
      for (let byte = 0; byte < 256; byte++)
        mkdirSync(`${repo.base}/${objects}/${Buffer.of(byte).toHex()}`, { recursive: true });
    repo.sh("cd ..; for name in *; do [ $name = saved ] || cp -a $name saved; done");
    this.traced = new TracedRun(repo, this.job.args);
  }

  /** The project's folder and the file that names its standby stay, since they are known by their inodes. */
  reset(): void {
    this.repo.sh(`cd ..; rm -rf project-*
      find $(ls saved | grep -v ^project-) -regextype egrep ! -regex 'project(/.git(/mendcode-standby)?)?' -delete
      cp -an saved/. .`);
  }

  writes(): Promise<Write[]> {
    this.reset();
    return this.traced.writes();
  }

  async fail(fault: Fault, write: Write): Promise<Result> {
    // The runtime now and then makes a call more or fewer, and the fault lands elsewhere: aim again by a new trace.
    // A call that comes thousands into a command may be missed many times on a busy machine.
    let aimed = write;
    for (let attempt = 0; attempt < 150; attempt++) {
      this.reset();
      const result = await this.traced.fail(fault, aimed);
      await until(() => processesIn(this.repo).length === 0);
      if (result) return result;
      const alike = (await this.writes()).filter(
        (other) => other.call === write.call && kindOf(other) === kindOf(write),
      );
      aimed = alike.sort((a, b) => Math.abs(a.nth - write.nth) - Math.abs(b.nth - write.nth))[0] ?? write;
    }
    throw new Error(`${fault} missed ${nameOf(write)}`);
  }

  /** Spares the wait after which a dead process's lock on a ref is broken. */
  ageLocks(): void {
    for (const path of storedPaths(this.repo))
      if (path.endsWith(".lock")) utimesSync(`${this.repo.base}/${path}`, 1, 1);
  }

  look() {
    return { ...endState(this.repo), more: this.job.look?.() };
  }

  [Symbol.dispose](): void {
    this.repo[Symbol.dispose]();
  }
}

function nameOf({ process, call, nth, path }: Write): string {
  return `${process}: ${call} ${nth} of ${path}`;
}

function titlesOf(repo: Sandbox): string[] {
  return listed(repo)
    .map(({ title, turns }) => `${title}: ${turns}`)
    .sort();
}

interface Options {
  /** Makes the sandbox that a scenario is given. */
  create?(name: string): Sandbox;
  /** A kill meets every write, and not a sample of them. */
  killsAtEveryWrite?: boolean;
}

async function failAtEachWrite(site: Site, fault: Fault, choose: (writes: Write[]) => Write[]): Promise<void> {
  const { repo, job } = site;
  job.verify(repo.json(...job.args));
  const titlesAfter = titlesOf(repo);
  const after = site.look();
  expect(after).toMatchObject({ litter: [], problems: [], fsck: "" });

  const writes = choose(await site.writes());
  expect(writes.length).toBeGreaterThan(0);
  for (const write of writes) {
    const result = await site.fail(fault, write);
    const where = `${nameOf(write)}: ${JSON.stringify(result)}`;
    site.ageLocks();
    // A git that is killed while it adds a worktree leaves what only the next command can clear up.
    if (!/^(worktree|update-ref)-/.test(write.process) || !job.addsWorktrees) expect(fsckOf(repo), where).toBe("");
    if (fault !== "a kill") expect([0, 1], where).toContain(result.exitCode);
    expect(result.stdout + result.stderr, where).not.toContain('"internal"');
    if (result.exitCode === 0) expect(titlesOf(repo), where).toEqual(titlesAfter);
    job.afterFault?.(result);

    const again = repo.run("--json", ...job.args);
    const refusal = again.exitCode === 0 ? undefined : (JSON.parse(again.stdout).error?.code ?? "failed");
    expect([undefined, job.alreadyDone], `${where}, then ${JSON.stringify(again)}`).toContain(refusal);
    expect(() => job.afterRerun?.(), where).not.toThrow();
    expect(site.look(), where).toEqual(after);
  }
}

export function testReruns(scenarios: Record<string, Scenario>, { create, killsAtEveryWrite }: Options = {}): void {
  describe.skipIf(lacksStrace).each(Object.entries(scenarios))("%s", (name, scenario) => {
    test.each(Object.keys(FAULTS) as Fault[])(
      "is finished by a second run after %s at any write",
      async (fault) => {
        using site = new Site(scenario, create?.(name) ?? new Sandbox());
        const triesAll = killsAtEveryWrite && fault === "a kill";
        await failAtEachWrite(site, fault, (writes) => (triesAll ? writes : chosen(writes, fault)));
      },
      TIMEOUT_MS,
    );
  });
}
