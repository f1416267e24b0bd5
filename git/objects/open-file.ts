import { closeSync, openSync } from "node:fs";

/** A server opens the repository anew for each request, and nobody closes what the last one read. */
const forgotten = new FinalizationRegistry<number>(closeSync);

/** A file that is opened for reading when it is needed, and closed at the latest when this object is collected. */
export class OpenFile {
  private opened: number | undefined;

  constructor(private readonly path: string) {}

  get fd(): number {
    if (this.opened === undefined) {
      this.opened = openSync(this.path, "r");
      forgotten.register(this, this.opened, this);
    }
    return this.opened;
  }

  /** The next use of `fd` opens it again. */
  close(): void {
    if (this.opened === undefined) return;
    forgotten.unregister(this);
    closeSync(this.opened);
    this.opened = undefined;
  }
}
