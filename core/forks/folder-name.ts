/** The folder for a fork's worktree, when the user names none. */

const MAX_LENGTH = 32;

/** The start of a title, in a form that needs no quotes in a shell. It is empty if the title has no letter or digit. */
export function slugOf(title: string): string {
  const [first = "", ...words] =
    title
      .toLowerCase()
      .replace(/['’]/g, "")
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  let slug = [...first].slice(0, MAX_LENGTH).join("");
  for (const word of words) {
    if (slug.length + 1 + word.length > MAX_LENGTH) break;
    slug += `-${word}`;
  }
  return slug;
}

/** Beside the project, and named after it and the title. A number tells it from one that is taken. */
export function folderFor(project: string, title: string, isTaken: (folder: string) => boolean): string {
  const plain = `${project}-${slugOf(title) || "fork"}`;
  let folder = plain;
  for (let number = 2; isTaken(folder); number++) folder = `${plain}-${number}`;
  return folder;
}
