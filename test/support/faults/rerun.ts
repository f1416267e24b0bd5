/**
 * The promise for the long commands: one that is killed or meets a full disk at any write loses nothing, and when it
 * is run again it ends as an undisturbed run does, with no litter.
 */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readdirSync, utimesSync } from "node:fs";
import { type Result, Sandbox } from "../sandbox";
import { until } from "../scenarios/recording";
import { DiskImage } from "../system/disk-image";
import { addLooseFolders, makesLooseFolder } from "../system/loose-folders";
import { processesIn } from "../system/processes";
import { type Stage, Stages } from "../system/stages";
import { FAULTS, type Fault, lacksStrace } from "../system/strace";
import { withoutAccidents } from "./accidents";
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
  /** The command records something that differs in each run, such as the id of a process. */
  isUnrepeatable?: boolean;
  /** Runs between the fault and the second run. */
  afterFault?(result: Result): void;
  /** Runs after the second run, before the end state is read. */
  afterRerun?(): void;
}

/** Sets up an empty sandbox, and returns the command that is to be cut short in it. */
export type Scenario = (repo: Sandbox) => Job;

type Look = ReturnType<typeof endState> & { more: unknown };

/** What follows a fault. */
interface Aftermath {
  /** Left out where it is not promised to be clean. */
  fsck?: string;
  /** The sessions before the second run, if the first said that it had succeeded. */
  titles?: string[];
  again: Result;
  state: Look;
}

/** The project's folder and the file that names its standby are known by their inodes. */
const KEPT = ["project", "project/.git", "project/.git/mendcode-standby"];

/** A sandbox that can be put back to the moment before a command, again and again. The three faults share it. */
class Site {
  readonly job: Job;
  /** What an undisturbed run ends with, by the real clock and with random ids. */
  expected!: { titles: string[]; state: Look };
  writes!: Write[];
  private readonly traced: TracedRun;
  private readonly stores: string[];
  private readonly image: DiskImage;
  private readonly stages: Stages;
  // Each by the fingerprint of the disk from which it began.
  private readonly aftermaths = new Map<string, Aftermath>();
  private readonly lastLooks = new Map<string, Look>();

  constructor(
    scenario: Scenario,
    readonly repo: Sandbox,
  ) {
    repo.env.TMPDIR = `${repo.base}/tmp`;
    repo.sh("mkdir ../tmp ../empty; git config --global init.templateDir $PWD/../empty");
    this.job = scenario(repo);
    this.stores = storedPaths(repo).filter((path) => /\/(objects|blobs)$/.test(path));
    if (this.job.isUnrepeatable) for (const store of this.stores) addLooseFolders(`${repo.base}/${store}`);
    this.image = new DiskImage(repo.base, (name) => !TracedRun.FILES.includes(name), KEPT);
    this.traced = new TracedRun(repo, this.job.args);
    this.stages = new Stages(repo);
  }

  async prepare(): Promise<void> {
    this.job.verify(this.repo.json(...this.job.args));
    this.expected = { titles: titlesOf(this.repo), state: this.look() };
    this.writes = await this.trace();
  }

  private reset(): void {
    this.image.restore();
    this.enter("fault");
  }

  private enter(stage: Stage): void {
    if (!this.job.isUnrepeatable) this.stages.enter(stage);
  }

  /** What `find` returns, or has returned for the same bytes on disk and the same `inputs`. */
  private once<T>(found: Map<string, T>, inputs: unknown[], find: () => T): T {
    if (this.job.isUnrepeatable) return find();
    const disk = this.image
      .state()
      .fingerprint({ contentOf: (path, content) => withoutAccidents(this.repo, path, content) });
    return found.getOrInsertComputed(JSON.stringify([disk, inputs]), find);
  }

  private async trace(only?: string): Promise<Write[]> {
    this.reset();
    const writes = await this.traced.writes(only);
    return writes.filter((write) => !this.stores.some((store) => makesLooseFolder(write, store)));
  }

  async fail(fault: Fault, write: Write): Promise<Result> {
    // The runtime now and then makes a call more or fewer, and the fault lands elsewhere: aim again by a new trace.
    // A call that comes thousands into a command may be missed many times on a busy machine.
    let aimed = write;
    for (let attempt = 0; attempt < 150; attempt++) {
      this.reset();
      const earlier = new Set(readdirSync("/proc"));
      const result = await this.traced.fail(fault, aimed);
      await until(() => processesIn(this.repo, earlier).length === 0);
      if (result) return result;
      const alike = (await this.trace(write.process)).filter(
        (other) => other.call === write.call && kindOf(other) === kindOf(write),
      );
      aimed = alike.sort((a, b) => Math.abs(a.nth - write.nth) - Math.abs(b.nth - write.nth))[0] ?? write;
    }
    throw new Error(`${fault} missed ${nameOf(write)}`);
  }

  /** Spares the wait after which a dead process's lock on a ref is broken. */
  private ageLocks(): void {
    for (const path of storedPaths(this.repo))
      if (path.endsWith(".lock")) utimesSync(`${this.repo.base}/${path}`, 1, 1);
  }

  aftermath(write: Write, result: Result): Aftermath {
    const { repo, job } = this;
    // A git that is killed while it adds a worktree leaves what only the next command can clear up.
    const mayFailFsck = job.addsWorktrees && /^(worktree|update-ref)-/.test(write.process);
    const hasSucceeded = result.exitCode === 0;
    this.ageLocks();
    return this.once(this.aftermaths, [mayFailFsck, hasSucceeded, job.afterFault && result], () => {
      this.enter("next command");
      const fsck = mayFailFsck ? undefined : fsckOf(repo);
      const titles = hasSucceeded ? titlesOf(repo) : undefined;
      job.afterFault?.(result);
      this.enter("second run");
      const again = repo.run("--json", ...job.args);
      this.enter("last look");
      expect(() => job.afterRerun?.(), `${nameOf(write)}: ${JSON.stringify([result, again])}`).not.toThrow();
      return { fsck, titles, again, state: this.once(this.lastLooks, [], () => this.look()) };
    });
  }

  private look(): Look {
    return { ...endState(this.repo), more: this.job.look?.() };
  }

  [Symbol.dispose](): void {
    this.stages[Symbol.dispose]();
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

async function failAt(site: Site, fault: Fault, write: Write): Promise<void> {
  const result = await site.fail(fault, write);
  const where = `${nameOf(write)}: ${JSON.stringify(result)}`;
  if (fault !== "a kill") expect([0, 1], where).toContain(result.exitCode);
  expect(result.stdout + result.stderr, where).not.toContain('"internal"');

  const { fsck, titles, again, state } = site.aftermath(write, result);
  if (fsck !== undefined) expect(fsck, where).toBe("");
  if (result.exitCode === 0) expect(titles, where).toEqual(site.expected.titles);
  const refusal = again.exitCode === 0 ? undefined : (JSON.parse(again.stdout).error?.code ?? "failed");
  expect([undefined, site.job.alreadyDone], `${where}, then ${JSON.stringify(again)}`).toContain(refusal);
  expect(state, where).toEqual(site.expected.state);
}

export function testReruns(scenarios: Record<string, Scenario>, { create, killsAtEveryWrite }: Options = {}): void {
  describe.skipIf(lacksStrace).each(Object.entries(scenarios))("%s", (name, scenario) => {
    let site: Site;
    beforeAll(async () => {
      site = new Site(scenario, create?.(name) ?? new Sandbox());
      await site.prepare();
      expect(site.expected.state).toMatchObject({ litter: [], problems: [], fsck: "" });
    }, TIMEOUT_MS);
    afterAll(() => site?.[Symbol.dispose]());

    test.each(Object.keys(FAULTS) as Fault[])(
      "is finished by a second run after %s at any write",
      async (fault) => {
        const writes = killsAtEveryWrite && fault === "a kill" ? site.writes : chosen(site.writes, fault);
        expect(writes.length).toBeGreaterThan(0);
        for (const write of writes) await failAt(site, fault, write);
      },
      TIMEOUT_MS,
    );
  });
}
