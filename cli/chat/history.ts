/** Earlier inputs, for the up and down keys. */
export class InputHistory<Entry> {
  /** How many steps back the input is. At 0 it is what was being typed. */
  private depth = 0;
  /** By depth. An entry that was changed keeps the change until something is sent. */
  private readonly changed = new Map<number, Entry>();

  /** `entries` are oldest first. */
  constructor(private readonly entries: Entry[]) {}

  /** Also ends the going back. */
  add(added: readonly Entry[]): void {
    for (const entry of added) if (!Bun.deepEquals(entry, this.entries.at(-1))) this.entries.push(entry);
    this.depth = 0;
    this.changed.clear();
  }

  /** What was being typed when the user went back, and the entry that they have come to. Undefined if they have not. */
  get recalling(): { setAside: Entry; recalled: Entry } | undefined {
    const [setAside, recalled] = [this.changed.get(0), this.entries.at(-this.depth)];
    return this.depth > 0 && setAside && recalled ? { setAside, recalled } : undefined;
  }

  /** Undefined at either end. */
  step(by: 1 | -1, current: Entry): Entry | undefined {
    const depth = this.depth + by;
    if (depth < 0 || depth > this.entries.length) return undefined;
    this.changed.set(this.depth, current);
    this.depth = depth;
    return this.changed.get(depth) ?? this.entries.at(-depth);
  }
}
