/** Earlier inputs, for the up and down keys. */
export class InputHistory {
  /** How many steps back the input is. At 0 it is what was being typed. */
  private depth = 0;
  /** By depth. An entry that was changed keeps the change until something is sent. */
  private readonly changed = new Map<number, string>();

  /** `entries` are oldest first. */
  constructor(private readonly entries: string[]) {}

  add(text: string): void {
    if (text.trim() !== "" && text !== this.entries.at(-1)) this.entries.push(text);
    this.depth = 0;
    this.changed.clear();
  }

  /** What was being typed when the user went back. Undefined if they have not. */
  get setAside(): string | undefined {
    return this.depth > 0 ? this.changed.get(0) : undefined;
  }

  /** Undefined at either end. */
  step(by: 1 | -1, current: string): string | undefined {
    const depth = this.depth + by;
    if (depth < 0 || depth > this.entries.length) return undefined;
    this.changed.set(this.depth, current);
    this.depth = depth;
    return this.changed.get(depth) ?? this.entries.at(-depth);
  }
}
