import { damaged } from "../base/errors";
import type { ObjectStore } from "./store";

export interface Commit {
  tree: string;
  parents: string[];
  /** Epoch milliseconds; git keeps whole seconds. */
  at: number;
  message: string;
}

/** A fixed identity, so that recording needs no git configuration and is never taken for the user's own commit. */
const IDENTITY = "mendcode <mendcode@localhost>";

export function writeCommit(objects: ObjectStore, { tree, parents, at, message }: Commit): string {
  const signature = `${IDENTITY} ${Math.max(0, Math.floor(at / 1000))} +0000`;
  const parentLines = [...new Set(parents)].map((parent) => `parent ${parent}\n`).join("");
  const text = `tree ${tree}\n${parentLines}author ${signature}\ncommitter ${signature}\n\n${message.trimEnd()}\n`;
  return objects.write("commit", text.replaceAll("\0", ""));
}

/** Reads one commit without loading isomorphic-git, which would double a hook's time. */
export function readCommit(objects: ObjectStore, id: string): Commit {
  const text = objects.read(id, "commit").toString();
  const end = text.indexOf("\n\n");
  const header = end < 0 ? text : text.slice(0, end);
  const tree = /^tree (\w+)/.exec(header)?.[1];
  if (!tree) throw damaged(`The git commit ${id} is malformed.`);
  return {
    tree,
    parents: header.match(/(?<=^parent )\w+/gm) ?? [],
    at: Number(/^committer .*> (\d+)/m.exec(header)?.[1] ?? 0) * 1000,
    message: end < 0 ? "" : text.slice(end + 2),
  };
}
