import type { Mask } from "../secrets/mask";
import { redactText } from "../secrets/redact";

/** Kept beyond what will be stored, so that a secret across a cut is still seen whole when it is redacted. */
const MARGIN_BYTES = 32 << 10;

/** The start and the end of a command's output, in bounded memory. */
export class CommandOutput {
  private readonly half: number;
  private start = Buffer.alloc(0);
  private end = Buffer.alloc(0);
  private total = 0;

  constructor(limit: number) {
    this.half = Math.max(0, Math.floor(limit / 2) - 32);
  }

  add(chunk: Uint8Array): void {
    const kept = this.half + MARGIN_BYTES;
    const room = Math.max(0, kept - this.start.length);
    if (room > 0) this.start = Buffer.concat([this.start, chunk.subarray(0, room)]);
    if (chunk.length > room) this.end = Buffer.concat([this.end, chunk.subarray(room)]).subarray(-kept);
    this.total += chunk.length;
  }

  /** Output that had to be cut is redacted here. Output that fits is returned as it is, and the caller redacts it. */
  text(mask: Mask): { text: string; truncated?: true } {
    if (this.total === this.start.length + this.end.length)
      return { text: Buffer.concat([this.start, this.end]).toString() };
    const redacted = (part: Buffer) => Buffer.from(redactText(part.toString(), mask));
    const start = redacted(this.start);
    const end = redacted(this.end);
    const kept = (part: Buffer) => Math.max(0, Math.min(this.half, part.length - 1024));
    const gap = `… ${this.total - kept(start) - kept(end)} bytes left out …`;
    const text = `${start.subarray(0, kept(start))}\n${gap}\n${end.subarray(end.length - kept(end))}`;
    return { text, truncated: true };
  }
}
