const NEEDS_NO_QUOTES = /^[\w@%+=:,./-]+$/;

/** One word for a POSIX shell: `it's` becomes `'it'\''s'`. A word that matches `bare` is left as it is. */
export function shellWord(word: string, bare = NEEDS_NO_QUOTES): string {
  return bare.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A command line that a POSIX shell splits into just these words. */
export function shellWords(argv: readonly string[]): string {
  return argv.map((word) => shellWord(word)).join(" ");
}
