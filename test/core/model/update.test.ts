import { expect, test } from "bun:test";
import type { Digest } from "../../../core/model/digest";
import { type Event, type EventOf, eventSchema, eventTypes } from "../../../core/model/events";
import { fingerprint } from "../../../core/model/fingerprint";
import { liveTurns, SessionState, type TurnRecord } from "../../../core/model/state";
import { fold, IllegalEvent, update } from "../../../core/model/update";
import { begun, ended, history, STARTED, span, stateAfter, USAGE, undone } from "../../support/samples/events";

const TWO = history(2);
const RUNNING = [...TWO, begun(3)];
const INHERITED = [...liveTurns(stateAfter(...TWO))].reverse();
const ACTIVITY = { watch: "calls" as const, open: [{ id: "call", paths: ["a.txt"] }] };
const PARENT = { session: "p", atTurn: 2, above: ["root"] };
const MERGED = { session: "fork", turns: ["fork-3"] };
const PULL_REQUEST = {
  number: 7,
  url: "https://example.com/pull/7",
  title: "Fix",
  state: "open",
  checkedAt: 50,
} as const;

function digest(session: string): Digest {
  const turns = [{ number: 3, text: "What was said" }];
  return { session, title: "Fork", purpose: "Why", turns, omitted: 0, first: { number: 3, request: "Asked" } };
}

function told(session: string): EventOf<"context_merged"> {
  return { type: "context_merged", at: 200, turns: [`${session}-3`], digest: digest(session) };
}

interface Sample<Type extends Event["type"]> {
  after: Event[];
  event: EventOf<Type>;
  state: object;
  turns?: Partial<TurnRecord>[];
}

const SAMPLES: { [Type in Event["type"]]: Sample<Type> } = {
  session_started: {
    after: [],
    event: { ...STARTED, title: "Fork", parent: PARENT, readOnly: true, secrets: 3 },
    state: { id: "s", title: "Fork", parent: PARENT, readOnly: true, last: 0, nextNumber: 1, secrets: 3 },
  },
  history_inherited: {
    after: [STARTED],
    event: { type: "history_inherited", at: 50, tip: "commit-2", turns: INHERITED },
    state: {
      tip: "commit-2",
      branchPoint: "commit-2",
      last: 2,
      liveTurns: 2,
      nextNumber: 3,
      firstPrompt: "Prompt 1",
      usage: { input: 0 },
    },
    turns: INHERITED,
  },
  turn_begun: {
    after: [...TWO, undone([2]), told("fork")],
    event: { ...begun(3), takesDigests: true, cursor: { log: "log", offset: 7 } },
    state: {
      running: { number: 3 },
      digests: undefined,
      tip: "commit-2",
      last: 1,
      nextNumber: 4,
      redo: [],
      cursor: { offset: 7 },
    },
  },
  tool_stepped: {
    after: RUNNING,
    event: { type: "tool_stepped", at: 50, steps: "step", activity: ACTIVITY },
    state: { running: { number: 3, steps: "step", activity: ACTIVITY }, tip: "commit-2" },
  },
  turn_ended: {
    after: RUNNING,
    event: { ...ended(3), model: "m", outcome: "failed", merged: MERGED, digest: digest("fork") },
    state: {
      running: undefined,
      digests: [{ session: "fork", turn: 3 }],
      tip: "commit-3",
      last: 3,
      liveTurns: 3,
      usage: { input: 30, output: 15 },
    },
    turns: [
      { number: 3, previous: 2, at: 30, endedAt: 35, model: "m", outcome: "failed", merged: MERGED, spans: [span(3)] },
    ],
  },
  turn_supplemented: {
    after: [...TWO, begun(2, { continues: true })],
    event: { type: "turn_supplemented", at: 50, number: 2, span: span(9), usage: USAGE, model: "m" },
    state: { running: undefined, tip: "commit-2", liveTurns: 2, nextNumber: 3, usage: { input: 30 } },
    turns: [{ number: 2, model: "m", spans: [span(2), span(9)] }],
  },
  turn_revised: {
    after: TWO,
    event: { type: "turn_revised", at: 50, number: 1, span: { ...span(9), revisedAt: 50 }, preview: "Reworded" },
    state: { firstPrompt: "Reworded", tip: "commit-2" },
    turns: [{ number: 1, preview: "Reworded", spans: [span(1), { ...span(9), revisedAt: 50 }] }],
  },
  context_merged: {
    after: [...TWO, undone([2]), told("a")],
    event: told("b"),
    state: { digests: [digest("a"), digest("b")], contextMerged: ["a-3", "b-3"], last: 1, redo: [{ turns: [2] }] },
  },
  undone: {
    after: history(3),
    event: undone([2, 3], { part: { turn: 1, call: 2 }, copy: "copy" }),
    state: { tip: "commit-1", last: 1, liveTurns: 1, nextNumber: 4, redo: [{ turns: [2, 3] }], usage: { input: 30 } },
    turns: [
      { number: 3, undone: true },
      { number: 2, undone: true },
      { number: 1, undone: false, part: 2 },
    ],
  },
  redone: {
    after: [...TWO, undone([2]), undone([1])],
    event: { type: "redone", at: 200, groups: 1 },
    state: { tip: "commit-1", last: 1, liveTurns: 1, redo: [{ turns: [2] }] },
    turns: [{ number: 1, undone: false }],
  },
  labelled: {
    after: TWO,
    event: { type: "labelled", at: 50, number: 1, label: "good" },
    state: { last: 2 },
    turns: [{ number: 1, label: "good" }],
  },
  rewound: {
    after: TWO,
    event: { type: "rewound", at: 50, numbers: [2] },
    state: { last: 2, liveTurns: 2, tip: "commit-2" },
    turns: [{ number: 2, rewound: true, undone: false }],
  },
  pinned: {
    after: [...TWO, undone([2])],
    event: { type: "pinned", at: 200, pinned: true },
    state: { pinned: true, redo: [{ turns: [2] }] },
  },
  checkout_prepared: {
    after: [
      { ...STARTED, parent: { session: "p", atTurn: 2 } },
      { type: "history_inherited", at: 2, tip: "commit-2", turns: INHERITED },
    ],
    event: { type: "checkout_prepared", at: 50, tip: "prepared" },
    state: { tip: "prepared", branchPoint: "prepared", last: 2 },
  },
  turns_imported: {
    after: [STARTED],
    event: { type: "turns_imported", at: 50, tip: "commit-2", turns: INHERITED },
    state: { tip: "commit-2", last: 2, liveTurns: 2, nextNumber: 3, firstPrompt: "Prompt 1", usage: { input: 20 } },
    turns: INHERITED,
  },
  renamed: { after: TWO, event: { type: "renamed", at: 50, title: "Login" }, state: { title: "Login", renames: 1 } },
  tagged: {
    after: TWO,
    event: { type: "tagged", at: 50, tags: ["api"], color: "red" },
    state: { tags: ["api"], color: "red" },
  },
  archived: {
    after: [...TWO, { type: "archived", at: 40, reason: "Shipped" }],
    event: { type: "archived", at: 50 },
    state: { archived: { at: 40, reason: "Shipped" } },
  },
  restored: {
    after: [...TWO, { type: "archived", at: 40 }],
    event: { type: "restored", at: 50 },
    state: { archived: undefined, wasRestored: true },
  },
  settle_rules_set: {
    after: [...TWO, { type: "restored", at: 40 }],
    event: { type: "settle_rules_set", at: 50, rules: { idleDays: 3 } },
    state: { settleRules: { idleDays: 3 }, wasRestored: undefined },
  },
  pull_request_linked: {
    after: TWO,
    event: { type: "pull_request_linked", at: 50, pullRequest: PULL_REQUEST },
    state: { pullRequest: PULL_REQUEST },
  },
  notes_written: {
    after: [...TWO, { type: "notes_written", at: 40, text: "First" }],
    event: { type: "notes_written", at: 50, text: "Second" },
    state: { notes: { version: 2 } },
  },
};

function frozen<T>(value: T): T {
  if (typeof value === "object" && value) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

const stored = (value: unknown) => JSON.parse(JSON.stringify(value));

test("every type of event has a sample", () => {
  expect(Object.keys(SAMPLES).sort()).toEqual(eventTypes().sort());
});

test.each(Object.entries(SAMPLES))("%s has its effect, alters no input, and survives storage", (_, sample) => {
  const { after, event, state, turns = [] } = sample;
  const before = fold(after);
  const session = before && { state: frozen(before.state), turn: (number: number) => frozen(before.turn(number)) };
  const next = update(session, frozen(event));

  expect(next).toMatchObject({ state: { ...state, events: after.length + 1, updatedAt: event.at }, turns });
  expect(update(session, event)).toEqual(next);
  expect(eventSchema().safeParse(stored(event)).data).toEqual(event);
  expect(SessionState.safeParse(stored(next.state)).data).toEqual(next.state);
});

test.each<[string, Event[], Event]>([
  ["anything before the start", [], begun(1)],
  ["a second start", TWO, STARTED],
  ["an inherited history after turns of its own", TWO, SAMPLES.history_inherited.event],
  ["a prepared checkout in a session that is no fork", TWO, SAMPLES.checkout_prepared.event],
  ["imported turns whose numbers are taken", TWO, SAMPLES.turns_imported.event],
  ["a turn during a turn", RUNNING, begun(4)],
  ["a number that is skipped", TWO, begun(4)],
  ["the number of an undone turn", [...TWO, undone([2])], begun(2)],
  ["more of a turn that is not the newest", TWO, begun(1, { continues: true })],
  ["more of no turn", [STARTED], begun(0, { continues: true })],
  ["a step outside a turn", TWO, SAMPLES.tool_stepped.event],
  ["an end outside a turn", TWO, ended(3)],
  ["a second end", SAMPLES.turn_supplemented.after, ended(2)],
  ["a supplement to no turn", history(1), SAMPLES.turn_supplemented.event],
  ["an undo during a turn", RUNNING, undone([2])],
  ["an undo that leaves a later turn", TWO, undone([1])],
  ["a partial undo that leaves a later turn", TWO, undone([], { part: { turn: 1, call: 2 } })],
  ["an undo of nothing", TWO, undone([])],
  ["the same undo twice", [...TWO, undone([2])], undone([2])],
  ["a redo after a new turn", [...TWO, undone([2]), begun(3), ended(3)], SAMPLES.redone.event],
  ["a redo of more than was undone", [...TWO, undone([2])], { ...SAMPLES.redone.event, groups: 2 }],
  ["a label on no turn", [STARTED], SAMPLES.labelled.event],
])("%s is illegal", (_, after, event) => {
  const session = fold(after);
  expect(() => update(session, event)).toThrow(IllegalEvent);
});

test("a turn after an undo follows the live turns", () => {
  const session = stateAfter(...history(3), undone([2, 3]), begun(4), ended(4));
  expect([...liveTurns(session)].map(({ number }) => number)).toEqual([4, 1]);
});

test("redoing everything gives back the records as they were", () => {
  const part = (call: number, before?: number) => ({ part: { turn: 2, call, before }, tip: "commit-2" });
  const undos = [undone([3]), undone([], part(3)), undone([], part(2, 3)), undone([1, 2])];
  const { state } = stateAfter(...history(3), ...undos, { type: "redone", at: 200, groups: 4 });
  expect(state).toEqual({ ...stateAfter(...history(3)).state, events: 12, updatedAt: 200 });
});

test("a supplement to an older turn leaves the newest one running", () => {
  const { after, event } = SAMPLES.turn_supplemented;
  expect(stateAfter(...after, { ...event, number: 1 }).state.running?.number).toBe(2);
});

const waiting = (...events: Event[]) => stateAfter(...events).state.digests?.map(({ session }) => session);

test("at most four digests wait, and a turn that does not take them leaves them", () => {
  expect(waiting(...TWO, ...["a", "b", "c", "d", "e"].map(told), begun(3), ended(3))).toEqual(["b", "c", "d", "e"]);
});

test("undoing a merge withdraws its digest alone, and redo returns it", () => {
  const withdrawn = [...RUNNING, SAMPLES.turn_ended.event, told("other"), undone([3])];
  expect(waiting(...withdrawn)).toEqual(["other"]);
  expect(waiting(...withdrawn, SAMPLES.redone.event)).toEqual(["other", "fork"]);
});

const WHOLE = [
  ...history(1),
  begun(2),
  { ...ended(2), merged: MERGED },
  told("other"),
  { ...SAMPLES.labelled.event, cursor: { log: "/here", offset: 7 } },
  undone([2], { copy: "x" }),
];

function fingerprintWith(pattern: RegExp, replacement: string): string {
  const text = JSON.stringify(WHOLE);
  expect(text).toMatch(pattern);
  return fingerprint(stateAfter(...JSON.parse(text.replace(pattern, replacement))).state);
}

test.each([
  ["commit ids", /commit-/g, "other-"],
  ["the log's cursor", /"\/here","offset":7/, '"/there","offset":9'],
  ["the safety copy", /"copy":"x"/, '"copy":"y"'],
  ["the project's HEAD", /"project":\{\}/g, '"project":{"commit":"c"}'],
])("the fingerprint leaves out %s", (_, pattern, replacement) => {
  expect(fingerprintWith(pattern, replacement)).toBe(fingerprint(stateAfter(...WHOLE).state));
});

test.each([
  ["a conversation", /digest 1/, "other"],
  ["what a merge brought", /fork-3/, "fork-4"],
  ["a waiting digest", /What was said/, "Something else"],
  ["whose conversation was merged", /other-3/, "other-4"],
  ["a label", /good/, "bad"],
  ["an outcome", /completed/, "failed"],
  ["usage", /"input":10/, '"input":11'],
  ["how an undo was made", /"keepFiles":false/, '"keepFiles":true'],
])("the fingerprint covers %s", (_, pattern, replacement) => {
  expect(fingerprintWith(pattern, replacement)).not.toBe(fingerprint(stateAfter(...WHOLE).state));
});

test("a pin is in the fingerprint, and leaves no trace there once removed", () => {
  const pin = (pinned: boolean) => stateAfter(...TWO, { type: "pinned", at: 200, pinned }).state;
  expect(fingerprint(pin(true))).not.toBe(fingerprint(pin(false)));
  expect(fingerprint(pin(false))).toBe(fingerprint({ ...stateAfter(...TWO).state, events: 6, updatedAt: 200 }));
});
