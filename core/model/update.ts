import { withWaiting } from "./digest";
import type { Event, EventOf } from "./events";
import { NO_TURNS_HASH, sha256, toggleTurn } from "./fingerprint";
import type { Head, Running, State, TurnRecord } from "./state";
import { addUsage, NO_USAGE } from "./transcript";

/** The next head, and the turn records that are new or changed. */
export interface Transition {
  head: Head;
  turns: TurnRecord[];
}

interface Effect {
  head?: Partial<Head>;
  turns?: TurnRecord[];
}

/** An event that cannot follow the state it is applied to. */
export class IllegalEvent extends Error {}

/** The only way in which a session changes. Pure: time and ids arrive in the event. */
export function update(state: State | undefined, event: Event): Transition {
  if (event.type === "session_started") {
    if (state) throw new IllegalEvent("the session has already started");
    return { head: startedHead(event), turns: [] };
  }
  if (!state) throw new IllegalEvent("the session has not started");
  const { head, turns = [] } = effectOf(state, event);
  let { turnsHash } = state.head;
  for (const turn of turns) {
    const old = state.turn(turn.number);
    turnsHash = toggleTurn(old ? toggleTurn(turnsHash, old) : turnsHash, turn);
  }
  const secrets = Math.max(state.head.secrets, event.secrets ?? 0);
  const cursor = event.cursor ?? state.head.cursor;
  return {
    head: { ...state.head, ...head, events: state.head.events + 1, updatedAt: event.at, turnsHash, secrets, cursor },
    turns,
  };
}

/** A session's state from its events alone. */
export function fold(events: Iterable<Event>): State | undefined {
  const records = new Map<number, TurnRecord>();
  const turn = (number: number) => records.get(number);
  let state: State | undefined;
  for (const event of events) {
    const { head, turns } = update(state, event);
    for (const record of turns) records.set(record.number, record);
    state = { head, turn };
  }
  return state;
}

function startedHead({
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
}: EventOf<"session_started">): Head {
  const counts = { events: 1, last: 0, liveTurns: 0, nextNumber: 1, secrets };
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
    ...counts,
    redo: [],
    usage: NO_USAGE,
    turnsHash: NO_TURNS_HASH,
  };
}

function effectOf(state: State, event: Exclude<Event, { type: "session_started" }>): Effect {
  switch (event.type) {
    case "history_inherited": {
      if (state.head.events !== 1) throw new IllegalEvent("the session already has a history");
      const last = event.turns.at(-1)?.number ?? 0;
      const head = {
        tip: event.tip,
        branchPoint: event.tip,
        last,
        liveTurns: event.turns.length,
        nextNumber: last + 1,
        firstPrompt: event.turns[0]?.preview,
      };
      return { head, turns: event.turns };
    }
    case "turns_imported":
      return addImported(state.head, event);
    case "turn_begun":
      return begin(state.head, event);
    case "tool_stepped":
      return { head: { running: { ...runningIn(state), steps: event.steps, activity: event.activity } } };
    case "turn_ended":
      return end(state, event);
    case "turn_supplemented":
      return supplement(state, event);
    case "turn_revised":
      return revise(state, event);
    case "context_merged": {
      const { digests, contextMerged = [] } = state.head;
      return {
        head: { digests: withWaiting(digests, [event.digest]), contextMerged: [...contextMerged, ...event.turns] },
      };
    }
    case "undone":
      return undo(state, event);
    case "redone":
      return redo(state, event.groups);
    case "labelled":
      return { turns: [{ ...recordOf(state, event.number), label: event.label }] };
    case "rewound":
      return { turns: event.numbers.map((number) => ({ ...recordOf(state, number), rewound: true })) };
    case "pinned":
      return { head: { pinned: event.pinned || undefined } };
    case "renamed":
      return { head: { title: event.title, renames: (state.head.renames ?? 0) + 1 } };
    case "tagged":
      return { head: { tags: event.tags.length > 0 ? event.tags : undefined, color: event.color } };
    case "archived":
      return { head: { archived: state.head.archived ?? { at: event.at, reason: event.reason } } };
    case "restored":
      return { head: { archived: undefined, wasRestored: true } };
    case "settle_rules_set":
      return { head: { settleRules: event.rules, wasRestored: undefined } };
    case "pull_request_linked":
      return { head: { pullRequest: event.pullRequest } };
    case "notes_written":
      return { head: { notes: { version: (state.head.notes?.version ?? 0) + 1, digest: sha256(event.text) } } };
  }
}

function runningIn({ head }: State): Running {
  if (!head.running) throw new IllegalEvent("no turn is running");
  return head.running;
}

function assertIdle(head: Head): void {
  if (head.running) throw new IllegalEvent(`turn ${head.running.number} is still running`);
}

function recordOf(state: State, number: number): TurnRecord {
  const turn = state.turn(number);
  if (!turn) throw new IllegalEvent(`there is no turn ${number}`);
  return turn;
}

function addImported(head: Head, { tip, turns }: EventOf<"turns_imported">): Effect {
  assertIdle(head);
  let { last, nextNumber, usage } = head;
  for (const turn of turns) {
    if (turn.number !== nextNumber++ || turn.previous !== last || turn.undone)
      throw new IllegalEvent(`turn ${turn.number} is out of order`);
    last = turn.number;
    usage = addUsage(usage, turn.usage);
  }
  const firstPrompt = head.firstPrompt ?? turns[0]?.preview;
  return {
    head: { tip, last, nextNumber, usage, firstPrompt, liveTurns: head.liveTurns + turns.length, redo: [] },
    turns,
  };
}

function begin(head: Head, { turn: running, takesDigests }: EventOf<"turn_begun">): Effect {
  assertIdle(head);
  if (running.number < 1 || running.number !== (running.continues ? head.last : head.nextNumber))
    throw new IllegalEvent(`turn ${running.number} is out of order`);
  if (running.continues) return { head: { running } };
  const firstPrompt = head.firstPrompt ?? running.preview;
  const digests = takesDigests ? undefined : head.digests;
  // Work on a settled session restores it.
  const fresh = { redo: [], archived: undefined, wasRestored: head.archived ? true : head.wasRestored };
  return { head: { running, tip: running.base, nextNumber: running.number + 1, firstPrompt, digests, ...fresh } };
}

function end(
  state: State,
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
  }: EventOf<"turn_ended">,
): Effect {
  const { head } = state;
  const { number, turnId, kind, at, preview, agent, project, continues, promptId } = runningIn(state);
  if (continues) throw new IllegalEvent(`turn ${number} has already ended`);
  const facts = { number, turnId, kind, previous: head.last, at, endedAt, preview, agent, model, outcome, usage };
  return {
    head: {
      running: undefined,
      tip: span.commit,
      digests: withWaiting(head.digests, digest && [{ ...digest, turn: number }]),
      last: number,
      liveTurns: head.liveTurns + 1,
      usage: addUsage(head.usage, usage),
    },
    turns: [{ ...facts, project, projectAfter, spans: [span], undone: false, promptId: logged ?? promptId, merged }],
  };
}

function supplement(state: State, { number, span, usage, model, ending }: EventOf<"turn_supplemented">): Effect {
  const turn = { ...recordOf(state, number), ...ending };
  const { running } = state.head;
  const endsRunning = running?.continues && running.number === number;
  return {
    head: { running: endsRunning ? undefined : running, usage: addUsage(state.head.usage, usage) },
    turns: [{ ...turn, model: turn.model ?? model, usage: addUsage(turn.usage, usage), spans: [...turn.spans, span] }],
  };
}

function revise(state: State, { number, span, preview }: EventOf<"turn_revised">): Effect {
  assertIdle(state.head);
  const turn = recordOf(state, number);
  const namesSession = preview && turn.previous === 0 && state.head.firstPrompt === turn.preview;
  return {
    head: namesSession ? { firstPrompt: preview } : {},
    turns: [{ ...turn, preview: preview ?? turn.preview, spans: [...turn.spans, span] }],
  };
}

function undo(state: State, { group, tip }: EventOf<"undone">): Effect {
  const { head } = state;
  assertIdle(head);
  if (group.turns.length === 0 && !group.part) throw new IllegalEvent("the undo takes nothing back");
  let { last } = head;
  const turns = group.turns.toReversed().map((number) => {
    if (number !== last) throw new IllegalEvent(`turn ${number} is not the newest live turn`);
    const turn = recordOf(state, number);
    last = turn.previous;
    return { ...turn, undone: true };
  });
  if (group.part && group.part.turn !== last)
    throw new IllegalEvent(`turn ${group.part.turn} is not the newest live turn`);
  if (group.part) turns.push({ ...recordOf(state, group.part.turn), part: group.part.call });
  // Not `Object.groupBy`, which the library would miss in Node 20.
  const [withdrawn, waiting] = [true, false].map((isUndone) => {
    const digests = head.digests?.filter(({ turn }) => group.turns.includes(turn ?? 0) === isUndone);
    return digests?.length ? digests : undefined;
  });
  const redo = [...head.redo, { ...group, digests: withdrawn }];
  return { head: { tip, last, liveTurns: head.liveTurns - group.turns.length, redo, digests: waiting }, turns };
}

function redo(state: State, count: number): Effect {
  assertIdle(state.head);
  if (count < 1 || count > state.head.redo.length) throw new IllegalEvent("there is not that much to redo");
  let { tip, last, liveTurns, digests } = state.head;
  const changed = new Map<number, TurnRecord>();
  const change = (number: number, fields: Partial<TurnRecord>) =>
    changed.set(number, { ...(changed.get(number) ?? recordOf(state, number)), ...fields });
  for (const group of state.head.redo.slice(-count).reverse()) {
    if (group.part) change(group.part.turn, { part: group.part.before });
    for (const number of group.turns) change(number, { undone: false });
    tip = group.tip;
    digests = withWaiting(digests, group.digests);
    last = group.turns.at(-1) ?? last;
    liveTurns += group.turns.length;
  }
  return {
    head: { tip, last, liveTurns, digests, redo: state.head.redo.slice(0, -count) },
    turns: [...changed.values()],
  };
}
