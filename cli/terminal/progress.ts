import type { Progress } from "../../core/base/progress";
import type { Environment } from "../../git/base/environment";
import { cut } from "./text";
import { isTerminal, type Ui, writeAll } from "./ui";

const WIDTH = 24;
/** Work that ends sooner shows nothing. */
const DELAY_MS = 150;
const FRAME_MS = 80;
const CLEAR_LINE = "\r\x1b[K";

export interface ProgressBar extends Disposable {
  report: Progress;
}

/**
 * A bar on stderr, if that is a terminal. It is erased when the work is done, or on disposal.
 * Each call of `report` may draw it. clack's bar draws from a timer, which never fires during synchronous work.
 */
export async function progressBar(ui: Ui, env: Environment, label: string): Promise<ProgressBar> {
  const isShown = !ui.isJson && env.TERM !== "dumb" && (await isTerminal(2));
  let nextFrame: number | undefined;
  let isDrawn = false;
  const erase = () => {
    if (isDrawn) writeAll(2, Buffer.from(CLEAR_LINE));
    isDrawn = false;
  };
  const report: Progress = (done, total) => {
    if (!isShown) return;
    if (done >= total) return erase();
    nextFrame ??= performance.now() + DELAY_MS;
    if (performance.now() < nextFrame) return;
    nextFrame = performance.now() + FRAME_MS;
    const filled = Math.floor((WIDTH * done) / total);
    const line = `${label} ${"█".repeat(filled)}${"░".repeat(WIDTH - filled)} ${Math.floor((100 * done) / total)}%`;
    // A line that wrapped could not be drawn over.
    writeAll(2, Buffer.from(CLEAR_LINE + cut(line, (process.stderr.columns || 80) - 1)));
    isDrawn = true;
  };
  return { report, [Symbol.dispose]: erase };
}
