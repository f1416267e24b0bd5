import { AGENTS, BUILTIN, defaultAdapter, findAdapter, requireAdapter } from "../agents/registry";
import type { AgentAdapter, AgentLauncher, StoredTurn } from "../agents/shared/adapter";
import type { Handover } from "../context/briefing";
import { handoverOf } from "../context/briefing";
import { conversationsOf, type KnownConversation, memoryOf } from "../context/memory";
import { switchSession } from "../forks/switch";
import { nameSession } from "../model/session-name";
import { liveTurns, revisionTimes, type TurnRecord } from "../model/state";
import { requireIdle } from "../record/abandoned";
import { catchUpWithLatestLog } from "../record/late-rows";
import { locked } from "../record/lock";
import { writeSession } from "../record/open-session";
import { hasMarker, SECRET_MARKER } from "../secrets/markers";
import { maskWith } from "../secrets/mask";
import { redactValue } from "../secrets/redact";
import { ensureInstalled } from "../setup/install";
import { draftOf } from "../store/draft";
import { turnsBetween } from "../store/find-turn";
import { countDroppedReasoning, dropReasoning, foreignReasoningIn } from "../store/foreign-reasoning";
import { forkVariables } from "../store/fork-variables";
import type { Journal } from "../store/journal";
import { agentBinding, type Binding, bindingKey, currentSessionId, worktreeState } from "../store/local";
import { findSessionId, requireSession, workspaceOf } from "../store/sessions";
import { readAttachment, readNativeRows, readTranscript } from "../store/turn-commit";
import type { Workspace } from "../store/workspace";

export interface Resumption {
  session: string;
  agent: string;
  /** Null where the agent names a new conversation itself. */
  nativeId: string | null;
  directory: string;
  argv: string[];
  /** Only in a fork's worktree: the variables to start the agent with. */
  env?: Record<string, string>;
  /** The conversation was written anew from the record. */
  rebuilt: boolean;
  handover: Handover;
  draft?: string;
  notes: string[];
}

function storedTurn(
  journal: Journal,
  turn: TurnRecord,
  keeps: Pick<StoredTurn, "keepsCompaction" | "keepsReasoning">,
): StoredTurn {
  const { objects } = journal.repository;
  const { items, prompt } = readTranscript(objects, turn);
  return {
    promptId: turn.promptId,
    at: turn.at,
    prompt,
    rows: readNativeRows(objects, turn),
    items,
    ...keeps,
    attachment: (name) => readAttachment(objects, turn, name),
    holdsSecret: (value) =>
      redactValue(
        value,
        maskWith(journal.secrets.mask.finders, () => SECRET_MARKER),
      ) !== value,
  };
}

function countRevisions(journal: Journal): number | undefined {
  return revisionTimes(liveTurns(journal)).length || undefined;
}

function latestConversation({ repository, id }: Journal, adapter: AgentAdapter): KnownConversation | undefined {
  return conversationsOf(repository, id).find(({ agent }) => agent === adapter.name);
}

/** Writes a new conversation of the agent's that holds its own live turns. The others reach it as a digest. */
export async function rebuildConversation(
  workspace: Workspace,
  journal: Journal,
  adapter: AgentAdapter,
  launcher: AgentLauncher,
  workingIn?: string,
): Promise<Binding | undefined> {
  const { repository, host } = workspace;
  const { state } = journal;
  const live = [...liveTurns(journal)].reverse().filter(({ rewound }) => !rewound);
  const inherited = state.isHandoff ? (state.parent?.atTurn ?? 0) : 0;
  const isForeign = foreignReasoningIn(journal);
  let revisedAt = 0;
  const beforeAnyUndo = [...liveTurns(journal)]
    .reverse()
    .filter(({ number }, position) => number === position + 1).length;
  const own = live.flatMap((turn) => {
    revisedAt = Math.max(revisedAt, ...revisionTimes([turn]));
    // A summary may still speak of a turn that was taken back before it, or of text that was revised after it.
    const knewOnlyLive = turn.number <= beforeAnyUndo || turn.forgotUndone === true;
    const keepsCompaction = knewOnlyLive && revisedAt < turn.at;
    return turn.agent === adapter.name && turn.number > inherited
      ? [{ turn, stored: storedTurn(journal, turn, { keepsCompaction, keepsReasoning: !isForeign(turn) }) }]
      : [];
  });
  const carried = own.filter(({ stored }) => stored.rows.length > 0);
  if (carried.length === 0 && !launcher.namesNewConversations) return undefined;
  const { nativeId, log } = await launcher.rebuild(
    carried.map(({ stored }) => stored),
    { directory: repository.root, env: host.env },
    { latestLog: latestConversation(journal, adapter)?.binding.log, readOnly: state.readOnly, workingIn },
  );
  const known = new Set(carried.map(({ turn }) => turn));
  const missed = live.filter((turn) => !known.has(turn)).map(({ number }) => number);
  const hasMarkers = carried.some(({ stored }) => hasMarker(JSON.stringify(stored.rows))) || undefined;
  const binding = {
    session: journal.id,
    nativeId,
    log,
    last: state.last,
    missed,
    revisions: countRevisions(journal),
    droppedReasoning: countDroppedReasoning(journal),
    hasMarkers,
  };
  locked(workspace, (writer) => agentBinding.write(writer, bindingKey(repository, adapter.name, nativeId), binding));
  return binding;
}

/** The agent's latest conversation, if it holds nothing that was taken back and the agent can still open it here. */
async function usableConversation(
  { repository, host }: Workspace,
  journal: Journal,
  adapter: AgentAdapter,
  launcher: AgentLauncher,
) {
  const known = latestConversation(journal, adapter);
  const { nativeId, log, isStale } = known?.binding ?? {};
  if (!known || !nativeId || isStale || known.key !== bindingKey(repository, adapter.name, nativeId)) return undefined;
  if (known.binding.revisions !== countRevisions(journal)) return undefined;
  if (known.binding.droppedReasoning !== countDroppedReasoning(journal)) return undefined;
  const { takenBack, missed } = memoryOf(journal, known.binding);
  // After a redo it lacks turns of its own. A rebuild gives it those whole, where a digest would only sum them up.
  if (takenBack.some(({ undone }) => undone) || missed.some(({ agent }) => agent === adapter.name)) return undefined;
  return (await launcher.canContinue({ nativeId, log }, { directory: repository.root, env: host.env }))
    ? known.binding
    : undefined;
}

/** An agent has to find the session's own files. Returns what the user should be told. */
export function makeCurrent(workspace: Workspace, id: string): string[] {
  if (currentSessionId(workspace.repository) === id) return [];
  const { patches } = switchSession(workspace, id, {});
  return [
    `Switched to session ${nameSession(requireSession(workspace.repository, id).state)}${patches.length > 0 ? ", with its files" : ""}.`,
  ];
}

/** The built-in engine and ACP agents have no screen of their own, so a session of theirs alone opens in `chat`. */
function inChat(workspace: Workspace, id: string, named: string | undefined): Resumption | undefined {
  const { repository, config } = workspace;
  const hasNoScreen = (name: string) => !findAdapter(name) && (name === BUILTIN || Object.hasOwn(config.acp, name));
  const journal = requireSession(repository, id);
  const agent = named ?? latestAdapter(journal)?.name ?? agentsByRelevance(journal).find(hasNoScreen);
  if (agent === undefined || !hasNoScreen(agent)) return undefined;
  return {
    session: id,
    agent,
    nativeId: null,
    directory: repository.root,
    argv: [process.execPath, "chat", "--session", id, "--agent", agent],
    rebuilt: false,
    handover: handoverOf(workspace, journal, [], 0),
    draft: draftOf(journal)?.text,
    notes: makeCurrent(workspace, id),
  };
}

/** Those of the live turns and then of all, each newest first. The first that can be opened decides. */
function* agentsByRelevance(journal: Journal): Generator<string> {
  for (const { agent } of liveTurns(journal)) yield agent;
  for (const { agent } of turnsBetween(journal, journal.state.nextNumber - 1, 0)) yield agent;
}

function latestAdapter(journal: Journal): AgentAdapter | undefined {
  return agentsByRelevance(journal)
    .map((name) => findAdapter(name))
    .find(Boolean);
}

/**
 * Gets a session ready for an agent, where it lives, and says how to start that agent on exactly its live turns.
 * With `afresh`, the conversation is written anew even if the agent's own would do.
 */
export async function prepareResume(
  here: Workspace,
  options: { session?: string; agent?: string; dropReasoning?: boolean; afresh?: boolean },
): Promise<Resumption> {
  const id = findSessionId(here.repository, options.session);
  const workspace = await workspaceOf(here, id);
  const chat = inChat(workspace, id, options.agent);
  if (chat) return chat;
  const named = options.agent === undefined ? undefined : requireAdapter(options.agent);
  const { repository } = workspace;
  const notes = makeCurrent(workspace, id);
  const journal = writeSession(workspace, id, (session, runningTurns, writer) => {
    requireIdle(runningTurns, session);
    catchUpWithLatestLog(writer, session);
    session.commit(writer);
    if (options.dropReasoning) dropReasoning(writer, session);
    return session;
  });
  const adapter = named ?? latestAdapter(journal) ?? (await defaultAdapter(workspace));
  const onlyRecorded = AGENTS.find(
    ({ name }) => name === journal.turn(journal.state.nextNumber - 1)?.agent && !findAdapter(name),
  );
  if (onlyRecorded && !named)
    notes.push(`mendcode cannot open ${onlyRecorded.title}, so the session goes on in ${adapter.title}.`);
  notes.push(...(await ensureInstalled(workspace, adapter)));
  const launcher = await adapter.launcher();
  const usable = options.afresh ? undefined : await usableConversation(workspace, journal, adapter, launcher);
  const binding = usable ?? (await rebuildConversation(workspace, journal, adapter, launcher));
  locked(workspace, (writer) => {
    const state = worktreeState.read(repository, repository.worktreeKey);
    if (state)
      worktreeState.write(writer, repository.worktreeKey, {
        ...state,
        awaited: binding ? undefined : { agent: adapter.name, session: id },
      });
  });
  if (options.dropReasoning) notes.push("The reasoning of the turns so far is left out, in later resumes too.");
  if (binding?.hasMarkers)
    notes.push("Secrets are redacted in this conversation, as ‹secret:N›. The model is told so with your next prompt.");
  const { missed } = memoryOf(journal, binding ?? { session: id, last: 0 });
  const isEmpty =
    !usable && binding?.missed?.length === [...liveTurns(journal)].filter(({ rewound }) => !rewound).length;
  return {
    session: id,
    agent: adapter.name,
    nativeId: binding?.nativeId ?? null,
    directory: repository.root,
    argv: launcher.argv({
      nativeId: binding?.nativeId,
      log: binding?.log,
      isEmpty,
      directory: repository.root,
      readOnly: journal.state.readOnly ?? false,
    }),
    env: forkVariables(repository.location, repository.env),
    rebuilt: !usable && binding !== undefined && !isEmpty,
    handover: handoverOf(workspace, journal, missed, adapter.contextLimit),
    draft: draftOf(journal)?.text,
    notes,
  };
}
