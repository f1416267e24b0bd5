/** One file under review: the hunks of the turns' net change to it, and what dropping or editing some would leave. */
import { quotePath } from "../../git/base/quote-path";
import { shortHash } from "../../git/base/short-hash";
import type { Version, Versions } from "../../git/merge/versions";
import { Weave } from "../../git/merge/weave";
import type { Change } from "../../git/snapshot/compare";
import { type SnapshotEntry, sameEntry } from "../../git/snapshot/view";
import { areTexts, type FileStep } from "../changes/own-work";
import { FileHunks, type Stretch } from "./hunks";

export interface Hunk {
  id: string;
  path: string;
  /** Oldest first. */
  turns: number[];
  /** What it is, such as `new file` or `renamed from a.ts`, unless it is just lines. */
  what?: string;
  /** From the `@@` line on. Empty if it has no lines to show. */
  lines: string[];
  /** The lines of the weave that it covers, or what else it changes. */
  part: Stretch | "content" | "mode" | "name";
}

export class ReviewedFile {
  readonly hunks: Hunk[] = [];
  private readonly text: FileHunks | undefined;
  /** What dropping a hunk that has no lines goes back to. */
  private readonly original: Version;
  private readonly unbroken: FileStep[];
  private readonly source: string | undefined;

  /** `steps` are oldest first. */
  constructor(
    private readonly versions: Versions,
    readonly path: string,
    private readonly steps: readonly FileStep[],
    private readonly onDisk: Version,
  ) {
    this.text = areTexts(versions, [...steps.flatMap(({ from, to }) => [from, to]), onDisk]) ? this.woven() : undefined;
    this.unbroken = this.unbrokenSteps();
    this.original = this.text ? steps[0]?.from : this.unbroken[0]?.from;
    const renames = steps.filter(({ source }) => source !== undefined);
    this.source = onDisk && renames[0]?.source !== path ? renames[0]?.source : undefined;

    // The user has deleted it since.
    if (!onDisk && steps.at(-1)?.to) return;
    if (this.source !== undefined) this.addWhole("name", `renamed from ${quotePath(this.source)}`, renames);
    const stretches = this.text?.all() ?? [];
    // A file is there or not, so its deletion cannot be dropped in part.
    const [first, last] = [stretches[0], stretches.at(-1)];
    for (const part of !onDisk && first && last ? [{ start: first.start, end: last.end }] : stretches)
      this.hunks.push(this.hunkAt(part));
    const { unbroken } = this;
    const before = unbroken[0]?.from;
    const hasOtherContent = before?.id !== onDisk?.id || before?.type !== onDisk?.type;
    const isUnlisted = this.text ? stretches.length === 0 && !before !== !onDisk : hasOtherContent;
    if (unbroken.length > 0 && isUnlisted)
      this.addWhole("content", this.kindOfFile() ?? "changed as a whole", unbroken);
    const modes = steps.filter(({ from, to }) => from?.type === "file" && to?.type === "file" && from.mode !== to.mode);
    const [oldMode, newMode] = [modes[0]?.from?.mode, modes.at(-1)?.to?.mode];
    if (oldMode !== undefined && newMode === onDisk?.mode && oldMode !== newMode)
      this.addWhole("mode", `mode ${oldMode.toString(8)} → ${newMode?.toString(8)}`, modes);
  }

  /** Just the hunk itself if it cannot be split. */
  split(hunk: Hunk): Hunk[] {
    const parts = typeof hunk.part === "string" || !this.onDisk ? [] : (this.text?.split(hunk.part) ?? []);
    return parts.length > 1 ? parts.map((part) => this.hunkAt(part)) : [hunk];
  }

  /** Undefined for a hunk that cannot be edited. */
  presentText({ part }: Hunk): Buffer | undefined {
    return typeof part === "string" || !this.onDisk ? undefined : this.text?.presentText(part);
  }

  /** The changes that replace each of these hunks by a text, or else drop it. */
  revised(hunks: ReadonlyMap<Hunk, Buffer | undefined>): Change[] {
    const { path, onDisk, original, versions } = this;
    const parts = new Set(hunks.keys().map(({ part }) => part));
    const stretches = new Map(
      hunks.entries().flatMap(([{ part }, text]) => (typeof part === "string" ? [] : [[part, text]])),
    );
    let to = parts.has("content") ? this.unbroken[0]?.from : onDisk;
    const like = onDisk ?? this.steps.findLast(({ from }) => from)?.from;
    if (this.text && like && stretches.size > 0) {
      const content = this.text.revised(stretches);
      to = content.length === 0 && !original ? undefined : versions.withContent(like, content);
    }
    if (to && parts.has("mode")) to = { ...to, mode: this.firstMode(to) };
    if (!parts.has("name") || this.source === undefined) return [{ path, from: onDisk, to }];
    return [
      { path, from: onDisk },
      { path: this.source, to },
    ];
  }

  private firstMode(file: SnapshotEntry): number {
    return this.steps.find(({ from, to }) => from && to && from.mode !== to.mode)?.from?.mode ?? file.mode;
  }

  private woven(): FileHunks {
    const { versions, steps } = this;
    const weave = new Weave(versions.contentOf(steps[0]?.from));
    for (const { from, to, turn } of steps) {
      weave.advance(versions.contentOf(from));
      weave.advance(versions.contentOf(to), turn);
    }
    weave.advance(versions.contentOf(this.onDisk));
    return new FileHunks(weave);
  }

  /** The steps that lead straight to the file on disk, with no one else's change to its content in between. */
  private unbrokenSteps(): FileStep[] {
    const leadsOn = ({ to }: FileStep, at: number) => {
      const next = at + 1 < this.steps.length ? this.steps[at + 1]?.from : this.onDisk;
      return sameEntry(to && { ...to, mode: 0 }, next && { ...next, mode: 0 });
    };
    return this.steps.slice(this.steps.findLastIndex((step, at) => !leadsOn(step, at)) + 1);
  }

  private kindOfFile(): string | undefined {
    if (!this.onDisk) return "deleted file";
    return this.original ? undefined : "new file";
  }

  private idOf(key: string): string {
    return shortHash(`${this.path}\0${key}`).slice(0, 7);
  }

  private hunkAt(part: Stretch): Hunk {
    const { path, text } = this;
    const [turns, lines] = [text?.turnsOf(part) ?? [], text?.linesOf(part) ?? []];
    return { id: this.idOf(text?.keyOf(part) ?? ""), path, turns, what: this.kindOfFile(), lines, part };
  }

  private addWhole(part: "content" | "mode" | "name", what: string, steps: readonly FileStep[]): void {
    const turns = [...new Set(steps.map(({ turn }) => turn))];
    this.hunks.push({ id: this.idOf(`${part} ${turns}`), path: this.path, turns, what, lines: [], part });
  }
}
