const FIRST_SLOTS = 1 << 10;

/**
 * A set of object ids for a walk of a whole repository, in a tenth of the memory that strings would take. It holds the
 * first 52 bits of each id. So `has` is very rarely true for an id that was never added, and never false for one that
 * was: use it only where that is the safe mistake.
 */
export class IdSet {
  private slots = new Float64Array(FIRST_SLOTS);
  private size = 0;

  has(id: string): boolean {
    return this.slots[this.slotOf(keyOf(id))] !== 0;
  }

  /** Named as in a Map, whose place it takes where the values are not needed. */
  set(id: string): void {
    this.insert(keyOf(id));
    if (this.size * 3 < this.slots.length * 2) return;
    const old = this.slots;
    this.slots = new Float64Array(old.length * 2);
    this.size = 0;
    for (const key of old) if (key !== 0) this.insert(key);
  }

  private insert(key: number): void {
    const slot = this.slotOf(key);
    if (this.slots[slot] === 0) this.size++;
    this.slots[slot] = key;
  }

  /** The slot that holds the key, or else the empty one where it belongs. */
  private slotOf(key: number): number {
    let slot = key % this.slots.length;
    while (this.slots[slot] !== 0 && this.slots[slot] !== key) slot = (slot + 1) % this.slots.length;
    return slot;
  }
}

/** Zero marks an empty slot. */
function keyOf(id: string): number {
  return Number.parseInt(id.slice(0, 13), 16) || 1;
}
