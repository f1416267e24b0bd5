/** Gets every agent ready in a worktree of its own, or none. */

import { FORMAT } from "../../../git/base/stored-json";
import { runGit } from "../../../git/base/system-git";
import { repositoryAt } from "../../../git/repository/discovery";
import { asUserError, UserError } from "../../base/errors";
import { preview } from "../../base/text";
import { fork } from "../../forks/fork";
import { newestCommit } from "../../forks/merge-parties";
import { dropSessions } from "../../organise/delete";
import { closeAbandonedTurns } from "../../record/abandoned";
import { locked } from "../../record/lock";
import { writeSession } from "../../record/open-session";
import { baseCommit } from "../../record/turns";
import { withoutSecrets } from "../../secrets/unnumbered";
import { carrySettings } from "../../setup/carry-settings";
import { carrySetup } from "../../setup/install";
import { Journal } from "../../store/journal";
import { adoptSession, currentSessionId, worktreeState } from "../../store/local";
import type { Choice } from "../../store/queue-state";
import { findSessionId, workspaceOf } from "../../store/sessions";
import { shortId, type Workspace, workspaceAt } from "../../store/workspace";
import { loadAgent } from "../agents";
import { enqueue, requireText, type SendRequest, type Ticket } from "../send";
import { BorrowedHooks } from "./hooks";

export interface FanoutRequest extends Pick<SendRequest, "message" | "session" | "allow"> {
  choices: Choice[];
}

/** One agent's try at the prompt, which waits in the queue of its fork. */
export interface Attempt extends Choice {
  /** Tells it from the others. */
  label: string;
  ticket: Ticket;
}

/** Dispose of it once the agents have ended. */
export interface Fanout extends AsyncDisposable {
  parent: string;
  attempts: Attempt[];
  notes: string[];
}

function labelsOf(choices: readonly Choice[]): string[] {
  const names = choices.map(({ agent, model }) => (model ? `${agent}:${model}` : agent));
  return names.map((name, at) =>
    names.indexOf(name) === names.lastIndexOf(name)
      ? name
      : `${name} #${names.slice(0, at + 1).filter((other) => other === name).length}`,
  );
}

/** Forks need a parent to be merged into. It becomes the current session only once all else is ready. */
function startParent(workspace: Workspace, prompt: string): string {
  const { repository, host } = workspace;
  return locked(workspace, (writer) => {
    const journal = new Journal(repository, shortId(host));
    const header = { format: FORMAT, id: journal.id, title: preview(withoutSecrets(prompt)), isKept: true as const };
    journal.append({ type: "session_started", at: host.now(), ...header });
    journal.commit(writer);
    return journal.id;
  });
}

/** What all forks start from. The parent's own history gets nothing. */
function startingPoint(workspace: Workspace, parent: string, isShown: boolean) {
  return writeSession(workspace, parent, (journal, runningTurns) => {
    closeAbandonedTurns(runningTurns);
    const { tip, readOnly, digests = [] } = journal.state;
    const snapshot = runningTurns.snapshot();
    if (!snapshot)
      throw new UserError(
        "invalid_input",
        "No snapshot can be taken, so there is nothing to give the agents.",
        runningTurns.failure ?? "Remove `snapshot: false` from the config.",
      );
    const recorded = isShown ? undefined : newestCommit(journal);
    const edits = recorded ?? baseCommit(workspace, tip, snapshot, workspace.host.now());
    workspace.repository.objects.flush();
    return { edits, readOnly, digests };
  });
}

/** No agent has run in these, so nothing is lost with them. */
function takeBack(workspace: Workspace, sessions: readonly string[], worktrees: readonly Workspace[]): void {
  const { repository } = workspace;
  locked(workspace, (writer) => {
    for (const { repository: made } of worktrees) {
      runGit(repository, ["worktree", "remove", "--force", "--", made.root]);
      worktreeState.remove(writer, made.worktreeKey);
    }
    dropSessions(writer, sessions);
  });
}

/** This process is then the runner of each fork's queue, and has to run them. */
export async function setUpFanout(here: Workspace, request: FanoutRequest, signal?: AbortSignal): Promise<Fanout> {
  const { message, choices, allow } = request;
  requireText(message.text);
  const named = request.session === undefined ? undefined : findSessionId(here.repository, request.session);
  const home = named ? await workspaceOf(here, named) : here;
  for (const { agent, model } of choices) await (await loadAgent(home.config, agent)).check(home, model, message);
  const current = currentSessionId(home.repository);
  const existing = named ?? current;
  const parent = existing ?? startParent(home, message.text);
  const sessions = existing ? [] : [parent];
  const worktrees: Workspace[] = [];
  const hooks = new BorrowedHooks(home);
  try {
    const { digests, ...start } = startingPoint(home, parent, !named || named === current);
    const labels = labelsOf(choices);
    const attempts: Attempt[] = [];
    const notes = new Set<string>();
    for (const [at, choice] of choices.entries()) {
      const label = labels[at] ?? choice.agent;
      const title = `${label}: ${message.text}`;
      const { session, directory, files } = fork(home, { ...start, session: parent, worktree: true, title });
      sessions.push(session);
      const location = repositoryAt(directory);
      if (!location) throw new Error(`there is no worktree in ${directory}`);
      worktrees.push(await workspaceAt(home.host, location));
      carrySettings(home.repository.location, directory);
      // Opened again, since its config may only just have arrived.
      const workspace = await workspaceAt(home.host, location);
      for (const note of await carrySetup(home, directory)) notes.add(note);
      for (const { path, reason } of files.skipped) notes.add(`The worktrees lack ${path} (${reason}).`);
      await hooks.install(workspace, choice.agent);
      writeSession(workspace, session, (journal, _, writer) => {
        for (const digest of digests)
          journal.append({ type: "context_merged", at: home.host.now(), turns: [], digest });
        journal.commit(writer);
      });
      attempts.push({ ...choice, label, ticket: await enqueue(workspace, { ...choice, message, session, allow }) });
      // A signal is handled only when the event loop turns.
      await Bun.sleep(1);
      if (signal?.aborted)
        throw new UserError("cancelled", "The fan-out was cancelled.", "Run it again when you like.");
    }
    if (!existing) locked(home, (writer) => currentSessionId(home.repository) ?? adoptSession(writer, parent));
    return { parent, attempts, notes: [...notes], [Symbol.asyncDispose]: () => hooks.remove() };
  } catch (error) {
    await hooks.remove();
    takeBack(home, sessions, worktrees);
    const known = asUserError(error);
    throw known
      ? new UserError(known.code, `${known.message}\nNo agent was started, and no worktree is left.`, known.hint)
      : error;
  }
}
