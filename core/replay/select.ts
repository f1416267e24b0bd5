/** What the user has asked to replay, folded. */
import { existsSync, statSync } from "node:fs";
import { resolveCommit } from "../../git/history/revision";
import { ConnectivityCheck } from "../../git/maintenance/connectivity";
import { resolve } from "../../git/platform/paths";
import { discover } from "../../git/repository/discovery";
import type { Repository } from "../../git/repository/repository";
import { UserError } from "../base/errors";
import { isFetched } from "../store/fetched-sessions";
import { Journal } from "../store/journal";
import type { Host } from "../store/workspace";
import { type Branch, type BranchSession, sessionsOfBranch } from "./branch";
import { foldRecording, type Replay } from "./fold";
import { replayJournal } from "./journal";
import { openRecording } from "./recording";

export interface Selected {
  replay: Replay;
  reason?: BranchSession["reason"];
}

/** Undefined if the name is no file, and may be a session's. `-` is standard input. */
export function replayFile(host: Host, name: string): Replay | undefined {
  if (name === "-") return foldRecording(openRecording(0));
  const file = resolve(host.cwd, name);
  // A title can be too long for a path, or lead through a file.
  if (existsSync(file) && !statSync(file).isDirectory()) return foldRecording(openRecording(file));
  if (!/\.jsonl$|^\.{0,2}\//.test(name) && discover(host.cwd, host.env)) return undefined;
  throw new UserError("not_found", `There is no file ${name}.`, "Check the path, or name a session in its repository.");
}

/** Whether the files may be anyone's: the session was fetched, or is read from a ref that is none of this clone's. */
export function isForeign(repository: Repository, { head }: Replay): boolean {
  const own = head && Journal.open(repository, head.id);
  return !own || own.state.tip !== head.tip || isFetched(own);
}

export function requireCommit(repository: Repository, revision: string): string {
  const commit = resolveCommit(repository, revision);
  if (commit) return commit;
  throw new UserError(
    "not_found",
    `"${revision}" names no commit.`,
    "Check it. A shallow clone may have to fetch it first.",
  );
}

/**
 * No branch is merged into itself. So `--branch main --base origin/main` with a detached HEAD is a pull request from
 * another repository's `main`, in a workflow that gives no `--head`.
 */
function impliedHead(repository: Repository, { name, base }: Branch): string | undefined {
  const { branch, commit } = repository.refs.head();
  return branch === undefined && base === `origin/${name}` ? commit : undefined;
}

/** The branch's `base` and `head` are revisions, as the user typed them. */
export async function replayBranch(
  repository: Repository,
  branch: Branch,
): Promise<{ selected: Selected[]; unreadable: string[]; notes: string[] }> {
  const { objects } = repository;
  const { name } = branch;
  const implied = branch.head === undefined ? impliedHead(repository, branch) : undefined;
  const base = branch.base === undefined ? undefined : requireCommit(repository, branch.base);
  const head = branch.head === undefined ? implied : requireCommit(repository, branch.head);
  const { found, ...rest } = await sessionsOfBranch(repository, { name, base, head });
  if (implied) rest.notes.push(`"${name}" is also the base, so the detached HEAD stands for the branch.`);
  const connectivity = new ConnectivityCheck(objects);
  const selected = found.map(
    ({ journal: { id, tip = "" }, reason }): Selected => ({
      replay: replayJournal(objects, { id, tip }, connectivity),
      reason,
    }),
  );
  return { selected, ...rest };
}
