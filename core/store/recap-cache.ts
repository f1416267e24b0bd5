/** The newest recap of each session, kept with a hash of the text that it was made from. */
import * as z from "zod/mini";
import { readIfPresent, replaceFile } from "../../git/base/disk";
import type { Repository } from "../../git/repository/repository";

const Cached = z.object({ source: z.string(), text: z.string(), model: z.string(), at: z.number() });
export type Cached = z.infer<typeof Cached>;

export function recapsFolder({ cacheDir }: Repository): string {
  return `${cacheDir}/recaps`;
}

export function readCached(repository: Repository, session: string): Cached | undefined {
  const content = readIfPresent(`${recapsFolder(repository)}/${session}`);
  try {
    return content && Cached.parse(JSON.parse(content.toString()));
  } catch {
    return undefined;
  }
}

export function writeCached(repository: Repository, session: string, recap: Cached): void {
  replaceFile(`${recapsFolder(repository)}/${session}`, JSON.stringify(recap));
}
