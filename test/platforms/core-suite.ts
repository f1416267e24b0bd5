/** The tests in `core/` run on the system itself, and from Linux on stand-ins for macOS and Windows. */
import { expect } from "bun:test";
import { resolve } from "node:path";

export const PROJECT = resolve(import.meta.dir, "../..");

const WINE_ON_FONTS = /^Wine cannot find the FreeType.*?freetype\.org\n/gms;

/** `skips` is how many of its tests are for another system. */
export async function expectToPass(run: Bun.Subprocess<"ignore", "pipe", "pipe">, skips = 0): Promise<void> {
  const [exitCode, stdout, stderr] = await Promise.all([run.exited, run.stdout.text(), run.stderr.text()]);
  if (exitCode !== 0)
    throw new Error(`The core suite exited ${exitCode}\n${stdout}${stderr.replace(WINE_ON_FONTS, "")}`);
  expect(stderr).toMatch(/^ *[1-9]\d* pass/m);
  expect(Number(/^ *(\d+) skip/m.exec(stderr)?.[1] ?? 0)).toBe(skips);
}
