/** A crash site that the three faults share. It never runs a command twice on what is the same disk to that command. */
import type { Result } from "../sandbox";
import { CrashSite, type Operation } from "../system/crash-site";
import type { DiskState } from "../system/disk-image";
import { Stages } from "../system/stages";
import { straceOpens, traceOf } from "../system/strace";

/** Git's own files in any `.git`, which is all that `gitView` and `git fsck` read. */
const GITS_FILES = /^[^/]+\/\.git($|\/(?!mendcode))/;

/** These list the inodes and times of the project's files, so no two runs write the same bytes to them. */
const STAT_DATA = /\bmendcode\/stat\/|\/protected\/inventories\//;

type Look = Awaited<ReturnType<CrashSite["look"]>>;

interface SecondRun {
  exitCode: number;
  found: Look;
}

/** What the next command finds after a fault, and what a second run makes of it if the first had no effect. */
interface Aftermath {
  found: Look;
  fsck: string;
  secondRun?: SecondRun;
}

export class Trial extends CrashSite {
  before!: Look;
  between!: Look;
  after!: Look;
  private readonly stages = new Stages(this.repo);
  /** The disk as it was last read, until something may have changed it. */
  private lastRead?: DiskState;
  // Each by the fingerprint of the files that it depends on.
  private readonly aftermaths = new Map<string, Promise<Aftermath>>();
  private readonly secondRuns = new Map<string, Promise<SecondRun>>();
  private readonly timelines = new Map<string, string>();
  private readonly gitViews = new Map<string, string>();
  private readonly fscks = new Map<string, string>();

  /** What is expected comes from runs by the real clock, and with random ids. */
  async prepare(): Promise<void> {
    this.before = await this.look();
    const { halfway } = this.operation;
    if (halfway) await this.run(halfway);
    this.between = await this.look();
    this.restore();
    await this.run();
    this.after = await this.look();
  }

  /** The ids are the same in each run, so the folders for loose objects need not be made beforehand. */
  override async reset(): Promise<void> {
    this.restore();
    this.stages.enter("fault");
  }

  protected override restore(): void {
    this.lastRead = undefined;
    super.restore();
  }

  override run(operation?: Operation, prefix?: string[]): Promise<Result> {
    this.lastRead = undefined;
    return super.run(operation, prefix);
  }

  isDone({ git, timeline }: Look): boolean {
    return git === this.after.git && timeline === this.after.timeline;
  }

  aftermath(): Promise<Aftermath> {
    this.ageLocks();
    this.lastRead = undefined;
    return this.aftermaths.getOrInsertComputed(this.disk().fingerprint(), async () => {
      this.stages.enter("next command");
      const found = await this.look();
      const fsck = this.fscks.getOrInsertComputed(this.disk().fingerprint({ only: GITS_FILES }), () => this.fsck());
      return { found, fsck, secondRun: this.isDone(found) ? undefined : await this.secondRun() };
    });
  }

  private secondRun(): Promise<SecondRun> {
    return this.secondRuns.getOrInsertComputed(this.disk().fingerprint(), async () => {
      this.stages.enter("second run");
      const { exitCode } = await this.run();
      this.stages.enter("last look");
      return { exitCode, found: await this.look() };
    });
  }

  /** A run that changes nothing and opens no stat data would go the same way with any other stat data. */
  protected override async timeline(): Promise<string> {
    if (!this.stages.current) return super.timeline();
    const before = this.disk();
    const rest = before.fingerprint({ contentOf: (path, content) => (STAT_DATA.test(path) ? "" : content) });
    const key = `${this.stages.current} ${rest}`;
    const known = this.timelines.get(key);
    if (known !== undefined) return known;

    const output = await super.timeline(straceOpens(this.repo));
    const opensStatData = traceOf(this.repo).some((call) => STAT_DATA.test(call));
    if (!opensStatData && this.disk().fingerprint() === before.fingerprint()) this.timelines.set(key, output);
    return output;
  }

  protected override gitView(): string {
    return this.gitViews.getOrInsertComputed(this.disk().fingerprint({ only: GITS_FILES }), () => super.gitView());
  }

  private disk(): DiskState {
    this.lastRead ??= this.image.state();
    return this.lastRead;
  }

  override [Symbol.dispose](): void {
    this.stages[Symbol.dispose]();
    super[Symbol.dispose]();
  }
}
