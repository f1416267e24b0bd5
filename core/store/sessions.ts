import { damaged } from "../../git/base/errors";
import type { Location } from "../../git/base/location";
import { dirname } from "../../git/platform/paths";
import { discover, repositoryAt } from "../../git/repository/discovery";
import { Repository } from "../../git/repository/repository";
import { UserError, unlessUserError } from "../base/errors";
import { pickOne } from "../base/pick";
import { shellWord } from "../base/shell-words";
import { titleOf } from "../model/state";
import { JOURNALS, Journal } from "./journal";
import { currentSessionId, sessionHome } from "./local";
import { nothingRecorded, type Workspace, workspaceAt } from "./workspace";
import { hasIdentity } from "./worktree-identity";

export function sessionIds(repository: Repository): string[] {
  return [...repository.refs.list(JOURNALS).keys()].map((name) => name.slice(JOURNALS.length));
}

export function requireSession(repository: Repository, id: string): Journal {
  const journal = Journal.open(repository, id);
  if (!journal) throw damaged(`The journal of session ${id} names no commit.`);
  return journal;
}

/** Most recently active first. Those that cannot be read are named apart, so that one does not hide the rest. */
export function listSessions(repository: Repository): { sessions: Journal[]; unreadable: string[] } {
  const sessions: Journal[] = [];
  const unreadable: string[] = [];
  for (const id of sessionIds(repository)) {
    const journal = unlessUserError(() => requireSession(repository, id));
    if (journal) sessions.push(journal);
    else unreadable.push(id);
  }
  return { sessions: sessions.sort((a, b) => b.state.updatedAt - a.state.updatedAt), unreadable };
}

/** An agent that was started in a folder of several repositories is recorded in that folder, and in none of them. */
export function hintAtOuterFolder({ root, env }: Repository): string | undefined {
  const outer = unlessUserError(() => discover(dirname(root), env));
  const hasSessions = outer && unlessUserError(() => sessionIds(new Repository(outer, env)).length > 0);
  return hasSessions
    ? `The folder above has sessions, which may cover this one: add \`-C ${shellWord(outer.root)}\`.`
    : undefined;
}

export function nothingRecordedIn(repository: Repository): UserError {
  const { code, message, hint } = nothingRecorded();
  return new UserError(code, message, hintAtOuterFolder(repository) ?? hint);
}

/** A fan-out shows each fork under its agent's name, which is how its title starts. The latest fan-out's counts. */
function attemptsCalled(repository: Repository, label: string): string[] {
  const attempts = listSessions(repository).sessions.filter(
    ({ state }) => state.parent?.fanout !== undefined && !state.archived && titleOf(state).startsWith(`${label}: `),
  );
  return attempts
    .sort((a, b) => b.state.createdAt - a.state.createdAt)
    .slice(0, 1)
    .map(({ id }) => id);
}

/** By id, id prefix or title. With no name, this worktree's current session. */
export function findSessionId(repository: Repository, name: string | undefined): string {
  if (name === undefined) {
    const current = currentSessionId(repository);
    if (current) return current;
    if (sessionIds(repository).length === 0) throw nothingRecordedIn(repository);
    throw new UserError(
      "not_found",
      "This worktree has no current session.",
      "Name one with --session; `mendcode sessions` lists them.",
    );
  }
  const ids = sessionIds(repository);
  if (ids.includes(name)) return name;
  const titled = () =>
    listSessions(repository).sessions.filter(({ state }) => titleOf(state).toLowerCase() === name.toLowerCase());
  const prefixed = name === "" ? [] : ids.filter((id) => id.startsWith(name));
  const matches = new Set([
    ...prefixed,
    ...(prefixed.length === 1 && name.length >= 6 ? [] : titled().map(({ id }) => id)),
  ]);
  const match = pickOne(matches.size > 0 ? [...matches] : attemptsCalled(repository, name), {
    name,
    kind: "sessions",
    nameOf: (id) => id,
  });
  if (match) return match;
  throw new UserError("not_found", `No session is called "${name}".`, "Run `mendcode sessions` to list them.");
}

/** The worktree of this repository that was noted as a home, unless it is gone or another has taken its folder. */
export function locationOfHome(
  repository: Repository,
  home: NonNullable<ReturnType<typeof sessionHome.read>>,
): Location | undefined {
  const location = repositoryAt(home.directory);
  const isOurs = location?.commonDir === repository.location.commonDir && hasIdentity(location, home.identity);
  return isOurs ? location : undefined;
}

/** The other worktree in which a session was last recorded, while that still exists. */
export function locationElsewhere(repository: Repository, id: string): Location | undefined {
  const home = sessionHome.read(repository, id);
  if (!home || home.worktree === repository.worktreeKey) return undefined;
  return locationOfHome(repository, home);
}

export function homeElsewhere(repository: Repository, id: string): string | undefined {
  return locationElsewhere(repository, id)?.root;
}

/** The worktree in which a session lives, or this one if it has no other. */
export async function workspaceOf(here: Workspace, id: string): Promise<Workspace> {
  const location = locationElsewhere(here.repository, id);
  return location ? workspaceAt(here.host, location) : here;
}

/** A session's turns describe the files of the worktree in which they ran, and no other. */
export function requireAtHome(repository: Repository, id: string): void {
  const directory = homeElsewhere(repository, id);
  if (directory)
    throw new UserError(
      "invalid_input",
      `Session ${id} lives in another worktree.`,
      `Run the command there: add \`-C ${directory}\``,
    );
}
