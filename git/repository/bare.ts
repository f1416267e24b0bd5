import { makeFolders, replaceFile } from "../base/disk";
import type { HashName } from "../objects/object";

/** Makes a folder a bare repository, without git. It is safe to repeat, and complete once `HEAD` is there. */
export function initBareRepository(gitDir: string, hashName: HashName, extensions: readonly string[] = []): void {
  for (const folder of ["objects", "refs"]) makeFolders(`${gitDir}/${folder}`);
  const used = [...(hashName === "sha1" ? [] : [`objectFormat = ${hashName}`]), ...extensions];
  const config = [
    "[core]",
    `\trepositoryformatversion = ${used.length > 0 ? 1 : 0}`,
    "\tbare = true",
    ...(used.length > 0 ? ["[extensions]", ...used.map((line) => `\t${line}`)] : []),
  ];
  replaceFile(`${gitDir}/config`, `${config.join("\n")}\n`);
  replaceFile(`${gitDir}/HEAD`, "ref: refs/heads/main\n");
}
