/** Pieces of shell script that mean the same to the GNU tools, to those of macOS and to BusyBox. */

/** Edits a file in place. The seds agree on `-i` only where it names a backup. */
export function sed(script: string, file: string): string {
  return `sed -i.unedited '${script}' ${file}; rm ${file}.unedited`;
}

/** Lists what anyone but its owner has any right to, at or below `path`. */
export function findOpenToOthers(path: string): string {
  const rights = ["040", "020", "010", "004", "002", "001"];
  return `find ${path} ${rights.map((right) => `-perm -${right}`).join(" -o ")}`;
}
