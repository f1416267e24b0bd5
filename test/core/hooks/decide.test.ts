import { expect, test } from "bun:test";
import { waitingSession } from "../../../core/hooks/bind-session";
import { canContinue, decide, decideForCommand, mayBelongToQueuedPrompt } from "../../../core/hooks/decide";
import { turnEndOf } from "../../../core/hooks/turn-end";
import { conversationOf } from "../../../core/model/conversation";

const from = { nativeId: "native", cwd: "/project" };
const SIGNALS = {
  prompt: { ...from, type: "prompt", text: "Next", promptId: "p2" },
  "the running turn's prompt": { ...from, type: "prompt", text: "First", promptId: "p1" },
  "a prompt without id": { ...from, type: "prompt", text: "Next" },
  notice: { ...from, type: "notice", text: "A task has finished" },
  before_call: { ...from, type: "before_call", call: { id: "c1" }, promptId: "p2" },
  "a sub-agent's call": { ...from, type: "before_call", call: { id: "c1", actor: "helper" }, promptId: "p2" },
  "a call that may be housekeeping": { ...from, type: "before_call", call: { id: "c1" }, mayBeHousekeeping: true },
  after_call: { ...from, type: "after_call", call: { id: "c1" }, promptId: "p2" },
  stop: { ...from, type: "stop", outcome: "completed", reply: "Done", promptId: "p2" },
  "a stop with a sub-agent at work": { ...from, type: "stop", outcome: "completed", stillWorking: ["helper"] },
  call_waits: { ...from, type: "call_waits" },
  exit: { ...from, type: "exit", promptId: "p2" },
  rewound: { ...from, type: "rewound", dropped: ["p1"] },
};

const openCalls = [{ id: "own" }, { id: "theirs", actor: "helper" }, { id: "finished", actor: "other" }];
const turn = { agent: "claude", promptId: "p1", continues: false, openCalls };
const idle = { agent: "claude", canContinue: true };
const running = { agent: "claude", canContinue: false, running: turn };
const STATES = {
  idle,
  "idle after an undo": { ...idle, canContinue: false },
  running,
  "running without a prompt id": { ...running, running: { ...turn, promptId: undefined } },
  continuing: { ...running, running: { ...turn, continues: true } },
  "in another tool's turn": { ...running, running: { ...turn, agent: "run" } },
  "in another tool's abandoned turn": { ...running, running: { ...turn, agent: "run" }, isAbandoned: true },
  "idle with a queued prompt": { ...idle, queuedPrompt: "Queued" },
  "running with a queued prompt": { ...running, queuedPrompt: "Queued" },
};

function inWords(actions) {
  const detail = ({ until, awaitedReply, prompt, wasQueued, from, openCalls, promptIds }) =>
    [until, awaitedReply, prompt, wasQueued && "queued", from, ...(openCalls ?? []).map(({ id }) => id), promptIds]
      .filter(Boolean)
      .join(" ");
  return actions.map((action) => `${action.type} ${detail(action)}`.trim()).join(", ");
}

test.each([
  ["idle", "prompt", "catch_up p2, open_turn Next"],
  ["idle", "notice", "continue_turn from_now"],
  ["idle", "before_call", "continue_turn from_now, before_call"],
  ["idle", "after_call", "continue_turn from_its_end, late_call"],
  ["idle", "a call that may be housekeeping", ""],
  ["running", "a call that may be housekeeping", "before_call"],
  ["idle", "stop", "catch_up Done"],
  ["idle", "exit", "catch_up"],
  ["idle", "rewound", "drop_prompts p1"],
  ["idle after an undo", "prompt", "catch_up p2, open_turn Next"],
  ["idle after an undo", "notice", ""],
  ["idle after an undo", "before_call", ""],
  ["idle after an undo", "after_call", ""],
  ["running", "prompt", "close_turn p2, open_turn Next"],
  ["running", "the running turn's prompt", ""],
  ["running without a prompt id", "a prompt without id", "close_turn, open_turn Next"],
  ["running", "notice", ""],
  ["running", "before_call", "before_call"],
  ["running", "after_call", "after_call"],
  ["running", "call_waits", "call_waits"],
  ["idle", "call_waits", ""],
  ["running", "stop", "end_turn"],
  ["running", "a stop with a sub-agent at work", "end_turn, continue_turn from_now theirs"],
  ["running", "exit", "close_turn"],
  ["running", "rewound", "drop_prompts p1"],
  ["in another tool's turn", "before_call", ""],
  ["in another tool's turn", "stop", ""],
  ["in another tool's turn", "prompt", "close_other_turn, catch_up p2, open_turn Next"],
  ["in another tool's turn", "the running turn's prompt", "close_other_turn, catch_up p1, open_turn First"],
  ["in another tool's abandoned turn", "before_call", "close_other_turn, continue_turn from_now, before_call"],
  ["in another tool's abandoned turn", "stop", "close_other_turn, catch_up Done"],
  ["idle with a queued prompt", "before_call", "catch_up p2, open_turn Queued queued, before_call"],
  ["running with a queued prompt", "stop", "close_turn p2, open_turn Queued queued, end_turn"],
])("%s, %s: %s", (state, signal, actions) => {
  expect(inWords(decide(STATES[state], SIGNALS[signal]))).toBe(actions);
});

test.each([
  ["idle", "prompt", "catch_up p2"],
  ["running", "prompt", "close_turn p2"],
  ["running", "the running turn's prompt", ""],
  ["continuing", "prompt", ""],
  ["in another tool's abandoned turn", "prompt", ""],
])("one of our commands, %s, as %s: %s", (state, signal, actions) => {
  expect(inWords(decideForCommand(STATES[state], SIGNALS[signal]))).toBe(actions);
});

test.each([
  ["before_call", "p1", true],
  ["stop", undefined, true],
  ["stop", "p2", false],
  ["a stop with a sub-agent at work", "p1", false],
  ["a sub-agent's call", "p1", false],
  ["after_call", "p1", false],
])("%s during the prompt %p may belong to a queued prompt: %p", (signal, runningPromptId, expected) => {
  expect(mayBelongToQueuedPrompt(SIGNALS[signal], runningPromptId)).toBe(expected);
});

test.each([
  ["no turn", { last: 0, nextNumber: 1, redo: [] }, false],
  ["a live newest turn", { last: 2, nextNumber: 3, redo: [] }, true],
  ["an undone newest turn", { last: 1, nextNumber: 3, redo: [] }, false],
  ["a partly undone one", { last: 2, nextNumber: 3, redo: [{}] }, false],
])("a session with %s can be continued: %#", (_, state, expected) => {
  expect(canContinue(state)).toBe(expected);
});

const used = { id: "used", nextNumber: 3 };
const fork = { id: "fork", nextNumber: 3, parent: { session: "used", atTurn: 2 } };
const busy = { ...used, running: turn };

test.each([
  ["no current session", {}, undefined],
  ["a used session", { current: used }, undefined],
  ["a used session that resume awaits", { current: used, isAwaited: true }, "used"],
  ["an unused fork", { current: fork }, "fork"],
  ["a used fork", { current: { ...fork, nextNumber: 4 } }, undefined],
  ["a new session", { current: { id: "new", nextNumber: 1, isKept: true } }, "new"],
  ["a side question beside its running parent", { current: busy, previous: { ...fork, readOnly: true } }, "fork"],
  ["a side question beside its idle parent", { current: used, previous: { ...fork, readOnly: true } }, undefined],
  ["an ordinary fork beside its running parent", { current: busy, previous: fork }, undefined],
])("a new conversation in a worktree with %s", (_, sessions, expected) => {
  expect(waitingSession({ isAwaited: false, ...sessions })).toBe(expected);
});

const said = (text) => conversationOf([{ itemId: "m", kind: "agent_message", text, status: "completed" }]);

test.each([
  ["holds the reply", said("Done"), "c1", ["Done"], undefined],
  ["lacks the reply", said("Working"), undefined, ["Working", "Done, provisional"], undefined],
  ["is empty, after a call", undefined, "c1", ["Done, provisional"], undefined],
  ["is empty, and no call was signalled", undefined, undefined, ["Done, provisional"], "after"],
])("at a stop whose log %s", (_, logged, lead, texts, watch) => {
  const ending = { turnId: "t", continues: false, activity: { watch: "calls", open: [], lead } };
  const { conversation, activity } = turnEndOf(ending, SIGNALS.stop, logged, 7);
  expect(conversation.items.map((it) => (it.provisional ? `${it.text}, provisional` : it.text))).toEqual(texts);
  expect(activity?.watch).toBe(watch);
});
