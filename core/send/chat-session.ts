/** The session of a chat. It is made only when there is something to put in it. */
import { UserError } from "../base/errors";
import { fork } from "../forks/fork";
import { sessionSummaries } from "../index/summaries";
import type { UserMessage } from "../model/messages";
import { parkPrompt } from "../organise/park";
import { isEmpty } from "../query/settle-rules";
import { locked, openWorkspace } from "../record/lock";
import { repairAndOpen } from "../record/open-session";
import { startSession } from "../record/turns";
import type { Journal } from "../store/journal";
import { currentSessionId, GONE, sessionDraft } from "../store/local";
import { workspaceOf } from "../store/sessions";
import { discardDraft } from "../store/unsent";
import type { Host, Workspace } from "../store/workspace";

/** Of this worktree's sessions, if it has any. Those that were only fetched or imported come after the project's own. */
export function lastWorkedIn({ repository }: Workspace): string {
  const used = sessionSummaries(repository).sessions.flatMap((summary) => {
    const hasDraft = Boolean(sessionDraft.read(repository, summary.id)?.text);
    return summary.state.archived || (isEmpty(summary.state) && !hasDraft) ? [] : { ...summary, hasDraft };
  });
  const last =
    used.find(({ home, hasDraft }) => (home ? home.worktree === repository.worktreeKey : hasDraft)) ??
    used.find(({ home }) => home && home.worktree !== GONE) ??
    used[0];
  if (last) return last.id;
  throw new UserError("not_found", "There is no session to continue.", "`mendcode chat` starts one.");
}

function emptySession(workspace: Workspace): string {
  return locked(workspace, (writer) => {
    const journal = startSession(writer);
    journal.commit(writer);
    return journal.id;
  });
}

export class ChatSession {
  /** Undefined until a new session, or the fork of `parent`, has been made. */
  id: string | undefined;
  private readonly parent: string | undefined;

  constructor(
    private readonly host: Host,
    { id, isFork }: { id?: string; isFork?: boolean },
  ) {
    this.id = isFork ? undefined : id;
    this.parent = isFork ? id : undefined;
  }

  /** The session whose turns the model will remember. */
  get source(): string | undefined {
    return this.id ?? this.parent;
  }

  /** Where the session lives. It is opened each time, since a turn may change the config or make a repository. */
  async workspace(): Promise<Workspace> {
    const here = await openWorkspace(this.host, true);
    return this.source ? workspaceOf(here, this.source) : here;
  }

  async journal(): Promise<Journal | undefined> {
    return this.source ? repairAndOpen(await this.workspace(), this.source) : undefined;
  }

  /** Makes the fork, if this chat is to be one. A new session is left to its first prompt. */
  async settle(): Promise<string | undefined> {
    if (!this.id && this.parent) this.id = fork(await this.workspace(), { session: this.parent }).session;
    return this.id;
  }

  /**
   * Parks a message, and returns the session that keeps it: this one, unless its own draft would be lost. A session that
   * holds only a draft does not become the current one, so `undo` still means what it did.
   */
  async keepDraft(message: UserMessage, { replaces }: { replaces: boolean }): Promise<string> {
    const own = await this.settle();
    const workspace = await this.workspace();
    const isFree = own !== undefined && (replaces || !sessionDraft.read(workspace.repository, own)?.text);
    const session = isFree ? own : emptySession(workspace);
    parkPrompt(workspace, message, { session, replaces });
    this.id ??= session;
    return session;
  }

  async dropDraft(): Promise<void> {
    const { id } = this;
    if (id) locked(await this.workspace(), (writer) => discardDraft(writer, id));
  }

  async joinCurrent(): Promise<void> {
    this.id = currentSessionId((await this.workspace()).repository) ?? this.id;
  }

  /** Runs a command, and goes with it if it makes another session the current one, as `fork` and `handoff` do. */
  async following<T>(work: (workspace: Workspace) => Promise<T>): Promise<T> {
    const workspace = await this.workspace();
    const before = currentSessionId(workspace.repository);
    const result = await work(workspace);
    const after = currentSessionId((await this.workspace()).repository);
    if (after !== before && after !== undefined) this.id = after;
    return result;
  }
}
