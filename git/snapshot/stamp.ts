/** The stat data by which a file is taken to be unchanged. */
export interface Stamp {
  mtimeMs: number;
  ctimeMs: number;
  size: number;
  ino: number;
  mode: number;
  /** Where the disk cannot tell the mode that snapshots are to have. See `recorded-modes.ts`. */
  recordedMode?: number;
}

/** The mode that a snapshot records. */
export function modeOf({ mode, recordedMode }: Stamp): number {
  return recordedMode || mode;
}

export const STAMP_BYTES = 32;
/** Finer than any file system's clock, coarser than the rounding of a time to a float. */
const TIME_TOLERANCE_MS = 0.001;

export function sameTime(a: number, b: number): boolean {
  return Math.abs(a - b) < TIME_TOLERANCE_MS;
}

export function sameStamp(a: Stamp, b: Stamp): boolean {
  return (
    sameTime(a.mtimeMs, b.mtimeMs) &&
    sameTime(a.ctimeMs, b.ctimeMs) &&
    a.size === b.size &&
    a.ino >>> 0 === b.ino >>> 0 &&
    a.mode === b.mode
  );
}

/**
 * Whether the file could change again without its times moving, because the file system's clock
 * had not yet ticked past them when the scan began. Where times are whole seconds, a tick may be two seconds.
 */
export function isRacy({ mtimeMs, ctimeMs }: Stamp, scanBeganAt: number): boolean {
  const tick = ctimeMs % 1000 === 0 ? 2100 : 25;
  return ctimeMs > scanBeganAt - tick || Math.abs(mtimeMs - scanBeganAt) < tick;
}

/** A stamp that matches nothing, so that the next scan looks again. */
export function distrusted({ mtimeMs, size, ino, mode, recordedMode }: Stamp): Stamp {
  return { mtimeMs, ctimeMs: -1, size, ino, mode, recordedMode };
}

export function readStamp(view: DataView, at: number): Stamp {
  return {
    mtimeMs: view.getFloat64(at, true),
    ctimeMs: view.getFloat64(at + 8, true),
    size: view.getFloat64(at + 16, true),
    ino: view.getUint32(at + 24, true),
    mode: view.getUint16(at + 28, true),
    recordedMode: view.getUint16(at + 30, true) || undefined,
  };
}

export function writeStamp(view: DataView, at: number, stamp: Stamp): void {
  view.setFloat64(at, stamp.mtimeMs, true);
  view.setFloat64(at + 8, stamp.ctimeMs, true);
  view.setFloat64(at + 16, stamp.size, true);
  view.setUint32(at + 24, stamp.ino >>> 0, true);
  view.setUint16(at + 28, stamp.mode, true);
  view.setUint16(at + 30, stamp.recordedMode ?? 0, true);
}
