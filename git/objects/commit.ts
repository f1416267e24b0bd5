import { damaged } from "../base/errors";
import type { ObjectStore } from "./store";

export interface Commit {
  tree: string;
  parents: string[];
  /** When it was made, in epoch milliseconds; git keeps whole seconds. */
  at: number;
  message: string;
  /** Its committer date is `at` itself, as in the user's commits and those of format 1. Rewriting keeps that. */
  hasTrueDate?: boolean;
}

/** A fixed identity, so that recording needs no git configuration and is never taken for the user's own commit. */
const IDENTITY = "mendcode <mendcode@localhost>";

/** `git log` orders by the committer date and shows the author date. Fifty years put our commits after the user's. */
const BACKDATING_MS = 50 * 365.25 * 86_400_000;

function signature(at: number): string {
  return `${IDENTITY} ${Math.max(0, Math.floor(at / 1000))} +0000`;
}

export function writeCommit(objects: ObjectStore, { tree, parents, at, message, hasTrueDate }: Commit): string {
  const signatures = `author ${signature(at)}\ncommitter ${signature(hasTrueDate ? at : at - BACKDATING_MS)}\n`;
  const parentLines = [...new Set(parents)].map((parent) => `parent ${parent}\n`).join("");
  const text = `tree ${tree}\n${parentLines}${signatures}\n${message.trimEnd()}\n`;
  return objects.write("commit", text.replaceAll("\0", ""));
}

/** Reads one commit without loading isomorphic-git, which would double a hook's time. */
export function readCommit(objects: ObjectStore, id: string): Commit {
  const text = objects.read(id, "commit").toString();
  const end = text.indexOf("\n\n");
  const header = end < 0 ? text : text.slice(0, end);
  const tree = /^tree (\w+)/.exec(header)?.[1];
  if (!tree) throw damaged(`The git commit ${id} is malformed.`);
  const committedAt = Number(/^committer .*> (\d+)/m.exec(header)?.[1] ?? 0) * 1000;
  const isOurs = header.includes(`\ncommitter ${IDENTITY} `);
  const at = isOurs ? Number(/^author .*> (\d+)/m.exec(header)?.[1] ?? 0) * 1000 : committedAt;
  return {
    tree,
    parents: header.match(/(?<=^parent )\w+/gm) ?? [],
    at,
    message: end < 0 ? "" : text.slice(end + 2),
    hasTrueDate: at === committedAt,
  };
}
