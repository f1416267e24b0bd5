/** Replaces the secrets of one kind in a text. `mask` gives the text that stands for each. */
export type Finder = (text: string, mask: (secret: string) => string) => string;

/** Gives the text that stands for a secret. */
export interface Mask {
  (secret: string): string;
  /** What finds secrets besides the patterns, and before them: the project's known values, and at the gates the rule set. */
  finders?: readonly Finder[];
}

export function maskWith(finders: readonly Finder[] | undefined, marker: (secret: string) => string): Mask {
  return Object.assign((secret: string) => marker(secret), { finders });
}
