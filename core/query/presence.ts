/** Whether a session's agent is working, waiting for the user, or idle. It takes no lock and writes nothing. */
import { findAdapter } from "../agents/registry";
import type { AgentAdapter } from "../agents/shared/adapter";
import { signalledWait, type WaitQuery } from "../agents/shared/waits";
import { isVisible } from "../base/processes";
import { preview } from "../base/text";
import { conversationsOf } from "../context/memory";
import { withRun } from "../model/calls";
import { IDLE, type Presence, type ToolInUse, type Wait } from "../model/presence";
import type { RunningTurn } from "../model/state";
import { withoutSecrets } from "../secrets/unnumbered";
import { readDrivenPresence } from "../store/driven-presence";
import type { Journal } from "../store/journal";
import { knownSecrets } from "../store/known-secrets";
import { type Home, sessionHome } from "../store/local";
import { questionsOf } from "../store/questions";
import { spooledConversation } from "../store/spool";
import { isAbandoned } from "./activity";

const SUBJECT_LENGTH = 200;

function waiting({ repository }: Journal, { kind, tool, subject, since, mayBeAnswered }: Wait): Presence {
  const shown = subject?.replaceAll(`${repository.root}/`, "");
  const redacted = shown && preview(withoutSecrets(shown, knownSecrets(repository)), SUBJECT_LENGTH);
  return { state: "waiting", waitingFor: { kind, tool, subject: redacted, since, mayBeAnswered } };
}

function waitQuery({ repository, id, state }: Journal, running: RunningTurn, home: Home | undefined): WaitQuery {
  const { agent } = running;
  const nativeId = conversationsOf(repository, id).find((it) => it.agent === agent)?.binding.nativeId;
  const spooled = nativeId === undefined ? undefined : spooledConversation(repository, agent, nativeId);
  const questions = nativeId === undefined ? [] : questionsOf(repository, { agent, nativeId });
  return {
    questions: questions.filter(({ since }) => since >= running.at),
    // The spool is ahead of history.
    calls: spooled?.openCalls ?? running.activity.open,
    nativeId,
    log: home?.log,
    cursor: state.cursor,
    agent: home?.owner && isVisible(home.owner) ? home.owner : undefined,
  };
}

/** The newest call that is running in the foreground. Its age leaves out the wait for permission. */
function toolInUse(adapter: AgentAdapter, { calls, log, cursor }: WaitQuery, answeredAt = 0): ToolInUse | undefined {
  for (const announced of calls.toReversed()) {
    const run = adapter.runOf?.(announced, { moment: "open", log, cursor });
    const { tool, phase, backgroundSince, endedBy, announcedAt = 0 } = run ? withRun(announced, run) : announced;
    if (tool && !phase && backgroundSince === undefined && endedBy === undefined)
      return { name: tool, since: run?.startedAt ?? Math.max(announcedAt, answeredAt) };
  }
  return undefined;
}

export async function presenceOf(journal: Journal): Promise<Presence> {
  const { repository, id, state } = journal;
  const { running } = state;
  if (!running || isAbandoned(journal)) return IDLE;
  const home = sessionHome.read(repository, id);
  const driven = home?.driven === running.turnId ? readDrivenPresence(repository, id) : undefined;
  if (driven?.question) return waiting(journal, driven.question);
  const adapter = findAdapter(running.agent);
  if (!adapter || driven?.tool) return { state: "working", tool: driven?.tool };
  const query = waitQuery(journal, running, home);
  // Some agents print a call only once it has ended, but their hooks announce it.
  if (driven) return { state: "working", tool: toolInUse(adapter, query) };
  const readWait = (await adapter.waitReader?.()) ?? signalledWait;
  const { wait, answeredAt } = readWait(query);
  return wait ? waiting(journal, wait) : { state: "working", tool: toolInUse(adapter, query, answeredAt) };
}

/** By session id. */
export async function presencesOf(journals: readonly Journal[]): Promise<Map<string, Presence>> {
  return new Map(await Promise.all(journals.map(async (journal) => [journal.id, await presenceOf(journal)] as const)));
}
