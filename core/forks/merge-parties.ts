/** Who merges into whom. */
import type { Repository } from "../../git/repository/repository";
import { UserError } from "../base/errors";
import { nameSession } from "../model/session-name";
import { lastCommitOf } from "../model/state";
import { areRelated, familyOf, parentIn, unlessSettled, unmergedTurns } from "../store/family";
import type { Journal } from "../store/journal";
import { findSessionId, requireSession } from "../store/sessions";

export interface MergeNames {
  /** Stands for the current session. */
  session?: string;
  fork?: string;
  into?: string;
}

/** `forks` are the session's forks. They are undefined if the user named the session as the one to merge. */
function noSource(session: Journal, forks: readonly Journal[] | undefined): UserError {
  const name = nameSession(session.state);
  const [message, hint] = !forks
    ? [`Session ${name} is not a fork, so it cannot be merged.`, "Name a fork; `mendcode tree` shows them."]
    : forks.length === 0
      ? [`Session ${name} has no fork to merge.`, "Make one with `mendcode fork --worktree`."]
      : [`No fork of session ${name} has a new turn to merge.`, "`mendcode tree` shows the forks and their turns."];
  return new UserError("invalid_input", message, hint);
}

/** With no fork named: the current session if it is one, and otherwise its only fork that has something to bring. */
function findSource(repository: Repository, { session, fork }: MergeNames): Journal {
  const named = requireSession(repository, findSessionId(repository, fork ?? session));
  if (named.state.parent) return named;
  const family = fork === undefined ? familyOf(repository, named) : [];
  const forks = family.filter((member) => parentIn(family, member)?.id === named.id);
  const [only, ...others] = unlessSettled(forks.filter((member) => unmergedTurns(member, named).files.length > 0));
  if (!only) throw noSource(named, fork === undefined ? forks : undefined);
  if (others.length === 0) return only;
  throw new UserError(
    "ambiguous",
    `${others.length + 1} forks have something to merge.`,
    `Name one of: ${[only, ...others].map(({ state }) => nameSession(state)).join(", ")}`,
  );
}

export function findParties(repository: Repository, names: MergeNames): { source: Journal; target: Journal } {
  const source = findSource(repository, names);
  const target = requireSession(
    repository,
    names.into === undefined ? parentId(repository, source) : findSessionId(repository, names.into),
  );
  if (target.id === source.id || !areRelated(source.state, target.state)) {
    const why = target.id === source.id ? "is the fork itself" : "is not of the fork's family";
    throw new UserError(
      "invalid_input",
      `Session ${nameSession(target.state)} ${why}.`,
      "Give --into another session of the family; `mendcode tree` shows them.",
    );
  }
  return { source, target };
}

function parentId(repository: Repository, source: Journal): string {
  const id = source.state.parent?.session;
  if (familyOf(repository, source).some((member) => member.id === id) && id) return id;
  throw new UserError(
    "not_found",
    `The parent of ${nameSession(source.state)} has been deleted.`,
    "Name another session of its family with --into.",
  );
}

/** The commit that holds a session's files as its newest live turn left them. */
export function newestCommit(journal: Journal): string | undefined {
  const last = journal.turn(journal.state.last);
  return last && lastCommitOf(last);
}
