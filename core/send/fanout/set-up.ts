/** Gets every agent ready in a worktree of its own, or none. */

import { FORMAT } from "../../../git/base/stored-json";
import { asUserError, UserError, unlessUserError } from "../../base/errors";
import { ownerOf } from "../../base/processes";
import { lastLinesOf } from "../../base/shell";
import { preview } from "../../base/text";
import { type CheckoutRequest, planCheckout } from "../../checkout/plan";
import { fork } from "../../forks/fork";
import { newestCommit } from "../../forks/merge-parties";
import { makeRunnable, type RunnableFork } from "../../forks/runnable-fork";
import { closeAbandonedTurns } from "../../record/abandoned";
import { baseCommit } from "../../record/base-commit";
import { locked } from "../../record/lock";
import { writeSession } from "../../record/open-session";
import { withoutSecrets } from "../../secrets/unnumbered";
import { ensureInstalled } from "../../setup/install";
import { isFetched } from "../../store/fetched-sessions";
import { Journal } from "../../store/journal";
import { knownSecrets } from "../../store/known-secrets";
import { removeLeftovers } from "../../store/leftovers";
import { adoptSession, currentSessionId } from "../../store/local";
import type { Choice } from "../../store/queue-state";
import { findSessionId, requireSession, workspaceOf } from "../../store/sessions";
import { forgetFanout, noteFanout, type UnfinishedFanout, unfinishedFanouts } from "../../store/unfinished-fanouts";
import { shortId, type Workspace } from "../../store/workspace";
import { loadAgent } from "../agents";
import { enqueue, requireText, type SendRequest, type Ticket } from "../send";
import { clearUp, clearUpKilledFanouts } from "./clear-up";
import { agentsWithoutHooks, hookedAdapter, removeBorrowedHooks } from "./hooks";

export interface FanoutRequest extends Pick<SendRequest, "message" | "session" | "allow"> {
  choices: Choice[];
  checkout: CheckoutRequest;
}

/** One agent's try at the prompt, which waits in the queue of its fork. */
export interface Attempt extends Choice {
  /** Tells the attempt from the others: `agent` or `agent:model`, with a number such as ` #2` if several are alike. */
  label: string;
  fork: RunnableFork;
  ticket: Ticket;
}

/** Dispose of the fan-out once its agents have ended, to remove the hooks that it installed. */
export interface Fanout extends AsyncDisposable {
  parent: string;
  attempts: Attempt[];
}

function labelsOf(choices: readonly Choice[]): string[] {
  const names = choices.map(({ agent, model }) => (model ? `${agent}:${model}` : agent));
  return names.map((name, at) =>
    names.indexOf(name) === names.lastIndexOf(name)
      ? name
      : `${name} #${names.slice(0, at + 1).filter((other) => other === name).length}`,
  );
}

/**
 * Starts a session for the forks to be merged into, when there is none. It becomes the current session only once every
 * fork is ready.
 */
function startParent(workspace: Workspace, id: string, prompt: string): void {
  const { repository, host } = workspace;
  locked(workspace, (writer) => {
    const journal = new Journal(repository, id);
    const header = {
      format: FORMAT,
      id: journal.id,
      title: preview(withoutSecrets(prompt, knownSecrets(journal.repository))),
      isKept: true as const,
    };
    journal.append({ type: "session_started", at: host.now(), ...header });
    journal.commit(writer);
  });
}

/**
 * What all forks start from: the worktree's files if the parent is the current session, and else the parent's newest
 * recorded files. Nothing is added to the parent's history.
 */
function startingPoint(workspace: Workspace, parent: string, isCurrent: boolean) {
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
    const recorded = isCurrent ? undefined : newestCommit(journal);
    const edits = recorded ?? baseCommit(runningTurns.workspace, journal, tip, snapshot);
    workspace.repository.objects.flush();
    return { edits, readOnly, digests };
  });
}

/** Where nothing can run, an agent would only spend tokens. */
function requireSetUp({ setup }: RunnableFork): void {
  if (!setup?.exitCode) return;
  throw new UserError(
    "invalid_input",
    [
      `The set-up command \`${setup.command}\` exited with status ${setup.exitCode}.`,
      ...lastLinesOf(setup.output),
    ].join("\n"),
    "Correct it, or go without it: --setup ''",
  );
}

/** Notes what the fan-out is about to make. */
async function planFanout(
  home: Workspace,
  choices: readonly Choice[],
  parent: string | undefined,
): Promise<UnfinishedFanout> {
  const { repository, host } = home;
  const agents = choices.map(({ agent }) => agent);
  const plan = {
    id: shortId(host),
    owner: ownerOf(process.pid),
    directory: repository.root,
    head: repository.refs.head().commit,
    parent,
    forks: choices.map(() => shortId(host)),
    borrowed: await agentsWithoutHooks(home, agents),
  };
  locked(home, (writer) => {
    removeLeftovers(repository, writer.lock);
    noteFanout(writer, plan);
  });
  return plan;
}

async function finishFanout(home: Workspace, id: string): Promise<void> {
  // The note is read again, since the user may have run `init` meanwhile.
  const fanout = unfinishedFanouts(home.repository).find((noted) => noted.id === id);
  if (fanout) await removeBorrowedHooks(home, fanout);
  // The results are out by now. A note that stays is cleared up like that of a crash.
  unlessUserError(() => locked(home, (writer) => forgetFanout(writer, id)));
}

/**
 * Queues the prompt in a new fork for each agent. This process becomes the runner of those queues, so it has to call
 * `runAttempt` for each.
 */
export async function setUpFanout(here: Workspace, request: FanoutRequest, signal?: AbortSignal): Promise<Fanout> {
  const { message, choices, allow } = request;
  requireText(message.text);
  await clearUpKilledFanouts(here);
  const named = request.session === undefined ? undefined : findSessionId(here.repository, request.session);
  const home = named ? await workspaceOf(here, named) : here;
  for (const { agent, model } of choices) await (await loadAgent(home.config, agent)).check(home, model, message);
  const current = currentSessionId(home.repository);
  const existing = named ?? current;
  const parent = existing ?? shortId(home.host);
  const isFetchedParent = existing !== undefined && isFetched(requireSession(home.repository, existing));
  const checkoutPlan = await planCheckout(home, request.checkout, isFetchedParent);
  const plan = await planFanout(home, choices, existing ? undefined : parent);
  try {
    if (!existing) startParent(home, parent, message.text);
    const { digests, ...start } = startingPoint(home, parent, !named || named === current);
    const labels = labelsOf(choices);
    const attempts: Attempt[] = [];
    for (const [at, choice] of choices.entries()) {
      const label = labels[at] ?? choice.agent;
      const title = `${label}: ${message.text}`;
      const made = fork(home, {
        ...start,
        id: plan.forks[at],
        fanout: plan.id,
        session: parent,
        worktree: true,
        title,
      });
      const ready = await makeRunnable(made, checkoutPlan, { signal, carriesSettings: true });
      requireSetUp(ready);
      const { session } = ready;
      const workspace = await workspaceOf(home, session);
      const adapter = hookedAdapter(home, choice.agent);
      if (adapter) await ensureInstalled(workspace, adapter);
      writeSession(workspace, session, (journal, _, writer) => {
        for (const digest of digests)
          journal.append({ type: "context_merged", at: home.host.now(), turns: [], digest });
        journal.commit(writer);
      });
      const ticket = await enqueue(workspace, { ...choice, message, session, allow });
      attempts.push({ ...choice, label, fork: ready, ticket });
      // Lets the event loop run, or Ctrl-C would not be noticed.
      await Bun.sleep(1);
      if (signal?.aborted)
        throw new UserError("cancelled", "The fan-out was cancelled.", "Run it again when you like.");
    }
    if (!existing) locked(home, (writer) => currentSessionId(home.repository) ?? adoptSession(writer, parent));
    return { parent, attempts, [Symbol.asyncDispose]: () => finishFanout(home, plan.id) };
  } catch (error) {
    await clearUp(home, plan);
    const known = asUserError(error);
    throw known
      ? new UserError(known.code, `${known.message}\nNo agent was started, and no worktree is left.`, known.hint)
      : error;
  }
}
