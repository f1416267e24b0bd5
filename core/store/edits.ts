/** The commits that hold what changed between two turns, and why it did. */
import * as is from "../../git/base/schema";
import { FORMAT, parseStored, prettyJson } from "../../git/base/stored-json";
import { readCommit } from "../../git/objects/commit";
import type { ObjectStore } from "../../git/objects/store";
import { readTree } from "../../git/objects/tree";
import type { Snapshot } from "../../git/snapshot/snapshot";
import { decodeMessage, EDITS_FILE } from "./commit-format";
import { writeSessionCommit } from "./turn-commit";

const EditsNote = is.object({
  /**
   * `user`: the worktree showed the session, and its files were then changed. `elsewhere`: the worktree showed
   * something else, such as another fork or a clone's own files, so nobody has made these changes.
   */
  cause: is.oneOf(["user", "elsewhere"]),
  /** The identity of the worktree. */
  worktree: is.string(),
  /** The paths that only git changed, by a pull or a switch of branches. */
  byGit: is.array(is.string()),
});
export type EditsNote = is.Infer<typeof EditsNote>;

export function writeEdits(
  objects: ObjectStore,
  parent: string,
  at: number,
  snapshot: Snapshot,
  note: EditsNote,
): string {
  return writeSessionCommit(objects, {
    parent,
    at,
    subject: note.cause === "user" ? "Edits between turns" : "Other files in the worktree",
    trailers: { Kind: "edits" },
    snapshot,
    editsJson: prettyJson({ format: FORMAT, ...note }),
  });
}

export interface Edits {
  from: string;
  to: string;
  /** Absent in format 1. */
  note?: EditsNote;
}

/** The edits commits that lead up to `base`, oldest first. The walk back ends at any other commit, or in `known`. */
export function editsLeadingTo(objects: ObjectStore, base: string, known?: ReadonlySet<string>): Edits[] {
  const found: Edits[] = [];
  for (let to = base; !known?.has(to); ) {
    const { tree, parents, message } = readCommit(objects, to);
    const [from] = parents;
    const decoded = decodeMessage(message);
    if (!from || decoded?.type !== "session" || decoded.trailers.Kind !== "edits") break;
    const file = readTree(objects, tree).get(EDITS_FILE);
    const note = file && parseStored(EditsNote, objects.read(file.id, "blob"), `The edits in ${to}`);
    found.unshift({ from, to, note });
    to = from;
  }
  return found;
}
