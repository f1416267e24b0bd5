import type { Repository } from "../../git/repository";

export const OUR_REFS = "refs/mendcode/";

export function ourTips({ refs }: Repository): string[] {
  return [...refs.list(OUR_REFS).values()].filter((id) => id !== undefined);
}

/** Sets a ref whatever it holds, or removes it. */
export function replaceRef(repository: Repository, name: string, id: string | undefined): void {
  const old = repository.refs.read(name);
  if (!id) repository.refs.remove([name]);
  else if (id !== old) repository.moveRef(name, id, old);
}
