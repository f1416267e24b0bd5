import type { FilePatch } from "../../git/diff/patch";

/** The fields by which every command's JSON describes a changed file. */
export type ChangeJson = Pick<
  FilePatch,
  "path" | "status" | "additions" | "deletions" | "binary" | "renamedFrom" | "renamedTo"
>;

export function changeJson(patch: FilePatch): ChangeJson {
  const { path, status, additions, deletions, binary, renamedFrom, renamedTo } = patch;
  return { path, status, additions, deletions, binary, renamedFrom, renamedTo };
}

export function changesJson(patches: readonly FilePatch[]): ChangeJson[] {
  return patches.map(changeJson);
}
