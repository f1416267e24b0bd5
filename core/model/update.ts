import { type Digest, withWaiting } from "./digest";
import type { Event, EventOf } from "./events";
import { NO_TURNS_HASH, nextNotes, toggleTurn } from "./fingerprint";
import { isNewFork, type RunningTurn, type Session, type SessionState, type TurnRecord } from "./state";
import { addUsage, NO_USAGE } from "./transcript";

/** The next state, and the turn records that are new or changed. */
export interface Transition {
  state: SessionState;
  turns: TurnRecord[];
}

interface Effect {
  state?: Partial<SessionState>;
  turns?: TurnRecord[];
}

/** An event that cannot follow the state it is applied to. */
export class IllegalEvent extends Error {}

/** The only way in which a session changes. Pure: time and ids arrive in the event. */
export function update(session: Session | undefined, event: Event): Transition {
  if (event.type === "session_started") {
    if (session) throw new IllegalEvent("the session has already started");
    return { state: startedState(event), turns: [] };
  }
  if (!session) throw new IllegalEvent("the session has not started");
  const { state, turns = [] } = effectOf(session, event);
  let { turnsHash } = session.state;
  for (const turn of turns) {
    const old = session.turn(turn.number);
    turnsHash = toggleTurn(old ? toggleTurn(turnsHash, old) : turnsHash, turn);
  }
  const secrets = Math.max(session.state.secrets, event.secrets ?? 0);
  const cursor = event.cursor ?? session.state.cursor;
  return {
    state: {
      ...session.state,
      ...state,
      events: session.state.events + 1,
      updatedAt: event.at,
      turnsHash,
      secrets,
      cursor,
    },
    turns,
  };
}

/** A session's state from its events alone. */
export function fold(events: Iterable<Event>): Session | undefined {
  const records = new Map<number, TurnRecord>();
  const turn = (number: number) => records.get(number);
  let session: Session | undefined;
  for (const event of events) {
    const { state, turns } = update(session, event);
    for (const record of turns) records.set(record.number, record);
    session = { state, turn };
  }
  return session;
}

function startedState({
  format,
  id,
  at,
  title,
  parent,
  readOnly,
  isHandoff,
  isKept,
  origin,
  secrets = 0,
}: EventOf<"session_started">): SessionState {
  return {
    format,
    id,
    createdAt: at,
    updatedAt: at,
    title,
    parent,
    readOnly,
    isHandoff,
    isKept,
    origin,
    events: 1,
    last: 0,
    liveTurns: 0,
    nextNumber: 1,
    secrets,
    redo: [],
    usage: NO_USAGE,
    turnsHash: NO_TURNS_HASH,
  };
}

function effectOf(session: Session, event: Exclude<Event, { type: "session_started" }>): Effect {
  switch (event.type) {
    case "history_inherited": {
      if (session.state.events !== 1) throw new IllegalEvent("the session already has a history");
      const last = event.turns.at(-1)?.number ?? 0;
      const state = {
        tip: event.tip,
        branchPoint: event.tip,
        keptTurns: event.keptTurns,
        last,
        liveTurns: event.turns.length,
        nextNumber: last + 1,
        firstPrompt: event.turns[0]?.preview,
      };
      return { state, turns: event.turns };
    }
    case "checkout_prepared":
      if (!isNewFork(session.state)) throw new IllegalEvent("the session is not a new fork");
      return { state: { tip: event.tip, branchPoint: event.tip } };
    case "turns_imported":
      return addImported(session.state, event);
    case "turn_begun":
      return begin(session.state, event);
    case "tool_stepped": {
      const running = runningIn(session);
      const { steps, activity, git = running.git } = event;
      return { state: { running: { ...running, steps, activity, git } } };
    }
    case "turn_ended":
      return end(session, event);
    case "turn_supplemented":
      return supplement(session, event);
    case "turn_revised":
      return revise(session, event);
    case "context_merged": {
      const { digests, contextMerged = [] } = session.state;
      return {
        state: { digests: withWaiting(digests, [event.digest]), contextMerged: [...contextMerged, ...event.turns] },
      };
    }
    case "undone":
      return undo(session, event);
    case "redone":
      return redo(session, event.groups);
    case "labelled":
      return { turns: [{ ...recordOf(session, event.number), label: event.label }] };
    case "rewound":
      return { turns: event.numbers.map((number) => ({ ...recordOf(session, number), rewound: true })) };
    case "pinned":
      return { state: { pinned: event.pinned || undefined } };
    case "renamed":
      return { state: { title: event.title, renames: (session.state.renames ?? 0) + 1 } };
    case "tagged":
      return { state: { tags: event.tags.length > 0 ? event.tags : undefined, color: event.color } };
    case "archived":
      return { state: { archived: session.state.archived ?? { at: event.at, reason: event.reason } } };
    case "restored":
      return { state: { archived: undefined, wasRestored: true } };
    case "settle_rules_set":
      return { state: { settleRules: event.rules, wasRestored: undefined } };
    case "pull_request_linked":
      return { state: { pullRequest: event.pullRequest } };
    case "notes_written":
      return { state: { notes: nextNotes(session.state, event.text) } };
  }
}

function runningIn({ state }: Session): RunningTurn {
  if (!state.running) throw new IllegalEvent("no turn is running");
  return state.running;
}

function assertNoRunningTurn(state: SessionState): void {
  if (state.running) throw new IllegalEvent(`turn ${state.running.number} is still running`);
}

function recordOf(session: Session, number: number): TurnRecord {
  const turn = session.turn(number);
  if (!turn) throw new IllegalEvent(`there is no turn ${number}`);
  return turn;
}

function addImported(state: SessionState, { tip, turns }: EventOf<"turns_imported">): Effect {
  assertNoRunningTurn(state);
  let { last, nextNumber, usage } = state;
  for (const turn of turns) {
    if (turn.number !== nextNumber++ || turn.previous !== last || turn.undone)
      throw new IllegalEvent(`turn ${turn.number} is out of order`);
    last = turn.number;
    usage = addUsage(usage, turn.usage);
  }
  const firstPrompt = state.firstPrompt ?? turns[0]?.preview;
  return {
    state: { tip, last, nextNumber, usage, firstPrompt, liveTurns: state.liveTurns + turns.length, redo: [] },
    turns,
  };
}

function begin(state: SessionState, { turn: running, takesDigests }: EventOf<"turn_begun">): Effect {
  assertNoRunningTurn(state);
  if (running.number < 1 || running.number !== (running.continues ? state.last : state.nextNumber))
    throw new IllegalEvent(`turn ${running.number} is out of order`);
  if (running.continues) return { state: { running } };
  const firstPrompt = state.firstPrompt ?? running.preview;
  const digests = takesDigests ? undefined : state.digests;
  // A new turn restores an archived session.
  const wasRestored = state.archived ? true : state.wasRestored;
  return {
    state: {
      running,
      tip: running.base,
      nextNumber: running.number + 1,
      firstPrompt,
      digests,
      redo: [],
      archived: undefined,
      wasRestored,
    },
  };
}

function end(
  session: Session,
  {
    at: endedAt,
    span,
    usage,
    model,
    outcome,
    project: projectAfter,
    merged,
    digest,
    promptId: logged,
    preview: redacted,
  }: EventOf<"turn_ended">,
): Effect {
  const { state } = session;
  const { number, turnId, kind, at, preview, agent, project, continues, promptId, forgotUndone } = runningIn(session);
  if (continues) throw new IllegalEvent(`turn ${number} has already ended`);
  const record: TurnRecord = {
    number,
    turnId,
    kind,
    previous: state.last,
    at,
    endedAt,
    preview: redacted ?? preview,
    agent,
    model,
    outcome,
    usage,
    project,
    projectAfter,
    spans: [span],
    undone: false,
    promptId: logged ?? promptId,
    forgotUndone,
    merged,
  };
  return {
    state: {
      running: undefined,
      tip: span.commit,
      firstPrompt: redacted && state.firstPrompt === preview ? redacted : state.firstPrompt,
      digests: withWaiting(state.digests, digest && [{ ...digest, turn: number }]),
      keptTurns: unlessEmpty([...new Set([...(state.keptTurns ?? []), ...(merged?.kept ?? [])])]),
      last: number,
      liveTurns: state.liveTurns + 1,
      usage: addUsage(state.usage, usage),
    },
    turns: [record],
  };
}

function supplement(session: Session, { number, span, usage, model, ending }: EventOf<"turn_supplemented">): Effect {
  const turn = { ...recordOf(session, number), ...ending };
  const { running } = session.state;
  const endsRunning = running?.continues && running.number === number;
  return {
    state: { running: endsRunning ? undefined : running, usage: addUsage(session.state.usage, usage) },
    turns: [{ ...turn, model: turn.model ?? model, usage: addUsage(turn.usage, usage), spans: [...turn.spans, span] }],
  };
}

function revise(session: Session, { number, span, preview }: EventOf<"turn_revised">): Effect {
  assertNoRunningTurn(session.state);
  const turn = recordOf(session, number);
  const namesSession = preview && turn.previous === 0 && session.state.firstPrompt === turn.preview;
  return {
    state: namesSession ? { firstPrompt: preview } : {},
    turns: [{ ...turn, preview: preview ?? turn.preview, spans: [...turn.spans, span] }],
  };
}

function unlessEmpty<T>(list: T[] | undefined): T[] | undefined {
  return list?.length ? list : undefined;
}

function undo(session: Session, { group, tip }: EventOf<"undone">): Effect {
  const { state } = session;
  assertNoRunningTurn(state);
  if (group.turns.length === 0 && !group.part) throw new IllegalEvent("the undo takes nothing back");
  let { last } = state;
  const turns = group.turns.toReversed().map((number) => {
    if (number !== last) throw new IllegalEvent(`turn ${number} is not the newest live turn`);
    const turn = recordOf(session, number);
    last = turn.previous;
    return { ...turn, undone: true };
  });
  if (group.part && group.part.turn !== last)
    throw new IllegalEvent(`turn ${group.part.turn} is not the newest live turn`);
  if (group.part) turns.push({ ...recordOf(session, group.part.turn), part: group.part.call });
  const isWithdrawn = ({ turn }: Digest) => group.turns.includes(turn ?? 0);
  const withdrawn = unlessEmpty(state.digests?.filter(isWithdrawn));
  const waiting = unlessEmpty(state.digests?.filter((digest) => !isWithdrawn(digest)));
  const redo = [...state.redo, { ...group, digests: withdrawn }];
  const kept = group.keepFiles ? turns.map(({ turnId }) => turnId) : [];
  const keptTurns = unlessEmpty([...(state.keptTurns ?? []), ...kept]);
  const liveTurns = state.liveTurns - group.turns.length;
  return { state: { tip, last, liveTurns, redo, digests: waiting, keptTurns }, turns };
}

function redo(session: Session, count: number): Effect {
  assertNoRunningTurn(session.state);
  if (count < 1 || count > session.state.redo.length) throw new IllegalEvent("there is not that much to redo");
  let { tip, last, liveTurns, digests } = session.state;
  const changed = new Map<number, TurnRecord>();
  const change = (number: number, fields: Partial<TurnRecord>) =>
    changed.set(number, { ...(changed.get(number) ?? recordOf(session, number)), ...fields });
  for (const group of session.state.redo.slice(-count).reverse()) {
    if (group.part) change(group.part.turn, { part: group.part.before });
    for (const number of group.turns) change(number, { undone: false });
    tip = group.tip;
    digests = withWaiting(digests, group.digests);
    last = group.turns.at(-1) ?? last;
    liveTurns += group.turns.length;
  }
  const redone = new Set(Array.from(changed.values(), ({ turnId }) => turnId));
  const keptTurns = unlessEmpty(session.state.keptTurns?.filter((turnId) => !redone.has(turnId)));
  return {
    state: { tip, last, liveTurns, digests, keptTurns, redo: session.state.redo.slice(0, -count) },
    turns: [...changed.values()],
  };
}
