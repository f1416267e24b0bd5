/** The way through a review's hunks, and what has been decided so far. It draws nothing. */
import { type Decision, worthTelling } from "../../core/review/decide";
import type { Review } from "../../core/review/review";
import type { Hunk } from "../../core/review/reviewed-file";

export class ReviewWalk {
  /** Past the last hunk comes the summary. */
  position = 0;
  readonly decisions = new Map<Hunk, Decision>();

  constructor(
    readonly review: Review,
    readonly hunks: Hunk[],
  ) {}

  get hunk(): Hunk | undefined {
    return this.hunks[this.position];
  }

  get undecided(): Hunk[] {
    return this.hunks.filter((hunk) => !this.decisions.has(hunk));
  }

  get toTell(): Decision[] {
    return worthTelling(this.hunks.flatMap((hunk) => this.decisions.get(hunk) ?? []));
  }

  move(by: number): void {
    this.position = Math.max(0, Math.min(this.hunks.length, this.position + by));
  }

  decide(decision: Omit<Decision, "hunk">): void {
    const { hunk } = this;
    if (hunk) this.decisions.set(hunk, { ...decision, hunk });
    this.move(1);
  }

  keepRestOfFile(): void {
    const path = this.hunk?.path;
    while (this.hunk && this.hunk.path === path) this.decide(this.decisions.get(this.hunk) ?? { verdict: "keep" });
  }

  /** False if the hunk has no parts. */
  split(): boolean {
    const { hunk } = this;
    const parts = (hunk && this.review.files.get(hunk.path)?.split(hunk)) ?? [];
    if (!hunk || parts.length < 2) return false;
    this.decisions.delete(hunk);
    this.hunks.splice(this.position, 1, ...parts);
    return true;
  }
}
