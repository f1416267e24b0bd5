import { type Files, type Sandbox, sandbox } from "../sandbox";
import { sed } from "../shell";

export const LINES = Array.from({ length: 30 }, (_, at) => `line ${at + 1}\n`).join("");

/** A project on the branch `topic`, whose `a.js` has the lines `line 1` to `line 30`. */
export function project(more: Files = {}): Sandbox {
  const repo = sandbox({ "a.js": LINES, ...more });
  repo.git("switch", "-qc", "topic");
  return repo;
}

/** A script that replaces one line of a file. */
export const set = (line: number, text: string, file = "a.js") => sed(`${line}s/.*/${text}/`, file);

/** The changed lines of a patch. */
export const changedIn = (patch: string) => patch.split("\n").filter((line) => /^[-+](?![-+]{2} )/.test(line));

export function commitAll(repo: Sandbox, message = "Work"): string {
  repo.git("add", "-A");
  repo.git("commit", "-qm", message);
  return repo.git("rev-parse", "HEAD");
}
