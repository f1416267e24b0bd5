/** What each running fan-out has made, noted before it is made, so that it can be cleared up after a crash. */
import * as is from "../../git/base/schema";
import type { Repository } from "../../git/repository/repository";
import { Owner } from "../base/processes";
import { LocalState } from "./local";
import type { LockedWorkspace } from "./workspace";

const UnfinishedFanout = is.object({
  id: is.string(),
  owner: is.optional(Owner),
  /** The worktree that it was run for, and the commit at which its own worktrees began. */
  directory: is.string(),
  head: is.optional(is.string()),
  /** The session that it started for the forks to be merged into, if there was none. */
  parent: is.optional(is.string()),
  forks: is.array(is.string()),
  /** The fork that was found unused, and whose worktree may be half removed. */
  removing: is.optional(is.string()),
  /** The agents whose hooks that worktree did not have. */
  borrowed: is.array(is.string()),
  /** Those of them whose hooks may be half removed. */
  unhooking: is.optional(is.array(is.string())),
});
export type UnfinishedFanout = is.Infer<typeof UnfinishedFanout>;

const stored = new LocalState("fanouts", UnfinishedFanout);

export function unfinishedFanouts(repository: Repository): UnfinishedFanout[] {
  return stored.keys(repository).flatMap((id) => stored.read(repository, id) ?? []);
}

export function noteFanout(writer: LockedWorkspace, fanout: UnfinishedFanout): void {
  stored.write(writer, fanout.id, fanout);
}

export function forgetFanout(writer: LockedWorkspace, id: string): void {
  stored.remove(writer, id);
}

/** The user has asked for these agents' hooks, so clearing up after a fan-out must leave them. */
export function keepHooksOf(writer: LockedWorkspace, agents: readonly string[]): void {
  for (const fanout of unfinishedFanouts(writer.repository))
    noteFanout(writer, { ...fanout, borrowed: fanout.borrowed.filter((agent) => !agents.includes(agent)) });
}
