/**
 * A fast filter in front of the secret patterns. A cue is a short word that every match of a pattern holds, such as
 * `ghp_` for a GitHub token. One pass over a text tells which of up to eight groups of cues it may hold, ignoring case.
 * The filter may name a group that is not there, but never misses one. A regular expression with many alternatives
 * takes several times as long for each group.
 */
const BITS = 5;
const LETTER = (1 << BITS) - 1;
const CUE_LENGTH = 4;
const WINDOW = (1 << (BITS * CUE_LENGTH)) - 1;

/**
 * Slides the window of four characters on by one. The oldest character has the lowest bits, so that the table entries
 * of a three-character cue lie side by side, and a hook touches few pages of memory.
 */
function shifted(key: number, character: number): number {
  return (key >>> BITS) | ((character & LETTER) << (BITS * (CUE_LENGTH - 1)));
}

export class Cues {
  /** By the low bits of four characters in a row: a bit for each group that has them. */
  private readonly table = new Uint8Array(WINDOW + 1);

  /** A cue has three characters or more, of which the first four count. */
  constructor(groups: readonly (readonly string[])[]) {
    if (groups.length > 8) throw new Error("there are too many groups of cues");
    for (const [group, cues] of groups.entries()) {
      for (const cue of cues) {
        const start = [...cue.slice(0, CUE_LENGTH)].reduce((key, it) => shifted(key, it.charCodeAt(0)), 0);
        // A short cue may follow any character.
        const end = start + (1 << (BITS * Math.max(0, CUE_LENGTH - cue.length)));
        for (let key = start; key < end; key++) this.table[key] = (this.table[key] ?? 0) | (1 << group);
      }
    }
  }

  /** A bit for each group, counted from the lowest. */
  groupsIn(text: string): number {
    const { table } = this;
    let key = 0;
    let groups = 0;
    for (let at = 0; at < text.length; at++) {
      key = shifted(key, text.charCodeAt(at));
      groups |= table[key] ?? 0;
    }
    return groups;
  }
}
