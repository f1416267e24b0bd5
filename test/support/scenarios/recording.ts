import type { Item } from "../../../core/model/transcript";
import type { Sandbox } from "../sandbox";

/** Only keeps a broken test from hanging, and lets it say what it waited for. */
const PATIENCE_MS = 45_000;

/** Waits for something that another process does. */
export async function until(condition: () => boolean, describe = () => String(condition)): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !condition(); await Bun.sleep(25)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${describe()}`);
  }
}

/** Waits for a promise that nothing else would ever reject. */
export function inTime<T>(promise: Promise<T>, what: string): Promise<T> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(new Error(`Gave up waiting for ${what}`)), PATIENCE_MS);
  return Promise.race([promise, late.promise]).finally(() => clearTimeout(timer));
}

/** The content of every object in the repository, reachable or not. */
export function allObjects(repo: Sandbox): string {
  return repo.git("cat-file", "--batch-all-objects", "--batch");
}

/** A turn's items, each as its kind and then its tool's name or its text. */
export function spoken(repo: Sandbox, ...show: string[]): string[] {
  return repo.json("show", ...show).items.map(({ kind, text, tool }: Item) => `${kind}: ${tool?.name ?? text}`);
}

/** Put together here, so that no file of the project holds anything shaped like a credential. */
export function fakeToken(filler = "aB3"): string {
  return `gh${"p"}_${filler.repeat(12)}`;
}

/** A shell command that creates `<base>/<name>.reached`, then waits until `open` is called or the sandbox is gone. */
export function gate(repo: Sandbox, name = "gate") {
  const marker = `${repo.base}/${name}.reached`;
  return {
    command: `touch ${marker}; while [ -e ${marker} ]; do sleep 0.05; done`,
    reached: () => until(() => repo.exists(marker)),
    open: () => repo.write({ [marker]: null }),
  };
}
