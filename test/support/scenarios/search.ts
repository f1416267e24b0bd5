import type { Hit } from "../../../core/index/search";
import type { Sandbox } from "../sandbox";

export function hits(repo: Sandbox, ...args: string[]): Hit[] {
  return repo.json("search", ...args).hits;
}

/** The numbers of the turns that a search finds, best first. */
export function found(repo: Sandbox, ...args: string[]): number[] {
  return hits(repo, ...args).map(({ turn }) => turn);
}

/** Each line of a file, followed by the prompt of the turn that wrote it if one did. */
export function blamed(repo: Sandbox, ...args: string[]): string[] {
  const lines: { text: string; preview: string | null }[] = repo.json("blame", ...args).lines;
  return lines.map(({ text, preview }) => (preview === null ? text : `${text} < ${preview}`));
}
