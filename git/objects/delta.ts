/** The largest object that a delta may claim to build. Git itself stores no deltas above 512 MiB. */
const MAX_RESULT_BYTES = 2 ** 31 - 1;

/** The two sizes that open a delta, and where its instructions begin. */
export function readDeltaHeader(delta: Buffer): { baseSize: number; resultSize: number; start: number } {
  let at = 0;
  const size = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = delta.readUInt8(at++);
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  };
  return { baseSize: size(), resultSize: size(), start: at };
}

/** Builds an object from its base and git's copy-and-insert instructions, in the buffer that `allocate` gives. */
export function applyDelta(
  base: Buffer,
  delta: Buffer,
  allocate: (size: number) => Buffer = Buffer.allocUnsafe,
): Buffer {
  const { baseSize, resultSize, start } = readDeltaHeader(delta);
  if (baseSize !== base.length || !(resultSize <= MAX_RESULT_BYTES)) throw new Error("delta does not fit its base");
  const result = allocate(resultSize);
  let total = 0;
  let at = start;
  const field = (present: number, bytes: number) => {
    let value = 0;
    for (let index = 0; index < bytes; index++)
      if (present & (1 << index)) value += delta.readUInt8(at++) * 256 ** index;
    return value;
  };
  while (at < delta.length) {
    const command = delta.readUInt8(at++);
    const copies = command >= 0x80;
    const offset = copies ? field(command, 4) : at;
    const length = copies ? field(command >> 4, 3) || 0x10000 : command;
    const source = copies ? base : delta;
    if (length === 0 || offset + length > source.length) throw new Error("delta reads past its source");
    if (total + length > resultSize) throw new Error("delta has the wrong size");
    if (!copies) at += length;
    source.copy(result, total, offset, offset + length);
    total += length;
  }
  if (total !== resultSize) throw new Error("delta has the wrong size");
  return result;
}
