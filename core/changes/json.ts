import type { FilePatch } from "../../git/diff/patch";

/** The fields by which every command's JSON describes a changed file. */
export type ChangeJson = Pick<FilePatch, "path" | "status" | "additions" | "deletions" | "binary">;

export function changesJson(patches: readonly FilePatch[]): ChangeJson[] {
  return patches.map(({ path, status, additions, deletions, binary }) => ({
    path,
    status,
    additions,
    deletions,
    binary,
  }));
}
