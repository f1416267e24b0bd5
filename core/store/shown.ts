/**
 * Which session's files a worktree shows. Forks in place share a worktree, and it shows one of them at a time.
 * Sessions of different families never move each other's files, so each family is followed apart.
 */
import { Repository } from "../../git/repository/repository";
import { UserError, unlessDamaged } from "../base/errors";
import type { SessionState } from "../model/state";
import { ancestorsOf, areRelated, familyRoot } from "./family";
import { noteFilesStayed } from "./held-turns";
import { JOURNALS, Journal } from "./journal";
import { currentSessionId, sessionHome, worktreeState } from "./local";
import { locationElsewhere, requireAtHome } from "./sessions";
import type { LockedWorkspace } from "./workspace";

export function livesHere(repository: Repository, id: string): boolean {
  return sessionHome.read(repository, id)?.worktree === repository.worktreeKey;
}

/** The id of the member of this session's family that the worktree shows, if it shows any. */
export function shownMember(repository: Repository, member: SessionState): string | undefined {
  const noted = worktreeState.read(repository, repository.worktreeKey)?.shows?.[familyRoot(member)];
  if (noted && repository.refs.read(JOURNALS + noted)) return noted;
  // Nothing is noted until a fork has been in this worktree, and format 1 noted nothing.
  const current = currentSessionId(repository);
  if (current === member.id) return current;
  const other = current === undefined ? undefined : unlessDamaged(() => Journal.open(repository, current));
  if (other && areRelated(other.state, member)) return current;
  return [member.id, ...ancestorsOf(member)].find((id) => livesHere(repository, id));
}

/** Whether the files here are the session's own, apart from what has been edited since its last turn. */
export function showsLatest(repository: Repository, session: SessionState): boolean {
  const home = sessionHome.read(repository, session.id);
  return home?.worktree === repository.worktreeKey && !home.isBehind && shownMember(repository, session) === session.id;
}

/** For a session whose turns have changed without its files, as by a fetch. Call it before the commit. */
export function markBehind(workspace: LockedWorkspace, changed: Journal): void {
  const { id } = changed;
  const home = sessionHome.read(workspace.repository, id);
  if (!home) return;
  sessionHome.write(workspace, id, { ...home, isBehind: true });
  const location = locationElsewhere(workspace.repository, id);
  const repository = location ? new Repository(location, workspace.host.env) : workspace.repository;
  const before = Journal.open(workspace.repository, id);
  if (before && shownMember(repository, before.state) === id)
    noteFilesStayed({ ...workspace, repository }, before, changed);
}

/** Whether `shown` is a read-only fork that was made during the session's newest turn, which went on in these files. */
function isSideQuestion(repository: Repository, shown: string, { id, last }: SessionState): boolean {
  const fork = Journal.open(repository, shown)?.state;
  if (!fork?.readOnly || fork.parent?.session !== id || sessionHome.read(repository, id)?.isBehind) return false;
  const newest = Journal.open(repository, id)?.turn(last);
  return newest !== undefined && newest.at <= fork.createdAt && fork.createdAt < newest.endedAt;
}

/** Whether `shown` is a fork of the session's newest turn that has done nothing yet, so that their files are the same. */
function isUnusedFork(repository: Repository, shown: string, { id, last, tip }: SessionState): boolean {
  const fork = Journal.open(repository, shown)?.state;
  return fork?.parent?.session === id && fork.nextNumber === last + 1 && fork.last === last && fork.tip === tip;
}

/** `family` is the id of the family's first session. */
export function noteShownMember(workspace: LockedWorkspace, family: string, id: string): void {
  const { repository } = workspace;
  const state = worktreeState.read(repository, repository.worktreeKey);
  if (state)
    worktreeState.write(workspace, repository.worktreeKey, { ...state, shows: { ...state.shows, [family]: id } });
}

/** The session's files have just been moved here, so the worktree shows it from now on. */
export function noteShown(workspace: LockedWorkspace, session: SessionState): void {
  const { repository } = workspace;
  const state = worktreeState.read(repository, repository.worktreeKey);
  const family = familyRoot(session);
  if (state?.shows?.[family] !== undefined) noteShownMember(workspace, family, session.id);
}

/** Refuses to move a session's files in a worktree that does not show them. */
export function requireShown(repository: Repository, session: SessionState): void {
  const { id } = session;
  requireAtHome(repository, id);
  const home = sessionHome.read(repository, id);
  const hint = `Run \`mendcode switch ${id}\` first.`;
  if (home && home.worktree !== repository.worktreeKey)
    throw new UserError("invalid_input", `Session ${id} ran in a worktree that is gone: ${home.directory}`, hint);
  const shown = shownMember(repository, session);
  if (shown === undefined || shown === id) return;
  if (!isUnusedFork(repository, shown, session) && !isSideQuestion(repository, shown, session))
    throw new UserError("invalid_input", `This worktree shows the files of session ${shown}, not of ${id}.`, hint);
}
