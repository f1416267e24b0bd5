/** Plays Claude Code and pi: their turns and calls, told to the product by the payloads that they really send. */
import { readFaults } from "../../core/base/faults";
import { handleHook } from "../../core/hooks/hook";
import { beginManualTurn, endManualTurn } from "../../core/hooks/manual";
import { observeWait } from "../../core/hooks/wait";
import { conversationOf } from "../../core/model/conversation";
import { START_SLACK_MS } from "../../core/record/calls";
import { locked } from "../../core/record/lock";
import { Journal } from "../../core/store/journal";
import { agentBinding, bindingKey } from "../../core/store/local";
import { act } from "./actions";
import { differences, type Files, Violation } from "./files";
import type { Action, Step, Who } from "./steps";
import { type Agent, type Call, type Checkout, isShown, rootOf, type Session, type Turn, type World } from "./world";
import { doubt, doubtRestamped } from "./writes";

/**
 * File times cannot be set, so a hook's clock is shifted instead. A report that is dated this much earlier is followed
 * by a pause, after which an edit is too late to be a formatter's.
 */
const PAUSE_MS = 4000;

/** From the user's last edit to their answer. It is more than any kernel's tick, by which file times can lag. */
const ANSWER_MS = 25;

const CLAUDE_EVENTS = {
  prompt: "UserPromptSubmit",
  before_call: "PreToolUse",
  after_call: "PostToolUse",
  stop: "Stop",
  exit: "SessionEnd",
};

interface Signal {
  event: keyof typeof CLAUDE_EVENTS;
  call?: Call;
  clockOffset?: number;
}

function claudePayload({ nativeId, promptId }: Agent, cwd: string, { event, call }: Signal): object {
  const common = { session_id: nativeId, cwd, prompt_id: promptId, hook_event_name: CLAUDE_EVENTS[event] };
  if (!call) return { ...common, prompt: event === "prompt" ? "Go on" : undefined };
  const tool = call.names
    ? { tool_name: "Write", tool_input: { file_path: `${cwd}/${call.names}` } }
    : { tool_name: "Bash", tool_input: { command: "./work" } };
  const result = {
    duration_ms: Date.now() - call.startedAt,
    tool_response: call.background ? { backgroundTaskId: call.id } : {},
  };
  return { ...common, ...tool, tool_use_id: call.id, ...(event === "after_call" && result) };
}

function piPayload({ nativeId, promptId }: Agent, cwd: string, { event, call }: Signal): object {
  const tool = call && { id: call.id, tool: call.names ? "write" : "bash", path: call.names };
  return { event, session: nativeId, cwd, prompt: promptId, text: "Go on", call: tool };
}

async function send(world: World, checkout: Checkout, agent: Agent, signal: Signal): Promise<void> {
  const payload = agent.kind === "claude" ? claudePayload : piPayload;
  const text = JSON.stringify(payload(agent, checkout.root, signal));
  // The duration has to be as of the moment when the hook reads its clock, however slow this machine is.
  const sentAt = Date.now() + (signal.clockOffset ?? 0);
  const host = { ...world.host(checkout), now: () => sentAt };
  doubtRestamped(world, checkout);
  world.log(`    ${agent.nativeId}: ${signal.event} ${signal.call?.id ?? ""}`);
  await handleHook(host, {
    agent: agent.kind,
    announcesCalls: true,
    readPayload: () => text,
    print: () => {},
    run: () => Promise.reject(new Error("no prompt is a command")),
  });
  // The signal that closes an interrupted turn comes too late to say what that turn's files were.
  const seen = world.runningIn(checkout).map((turn) => [turn, turn.lastSeen] as const);
  world.noteLook(checkout);
  for (const [turn, files] of seen) if (turn.isInterrupted && turn.session.agent === agent) turn.lastSeen = files;
  world.tally.add("hook signals");
}

function gapBefore(start: Files, previous: Turn | undefined, { writes }: Checkout): Turn["gap"] {
  return differences(previous?.end ?? start, start).map((change) => {
    const toCell = writes.flatMap((write) =>
      write.changes.flatMap((it) => (it.cell === change.cell ? [{ write, it }] : [])),
    );
    const since = toCell.slice(toCell.findLastIndex(({ it }) => it.from === change.from));
    const isPlain = since[0]?.it.from === change.from && since.every(({ write }) => write.by === "hand");
    return { change, write: since.at(-1)?.write, isPlain };
  });
}

export function newTurn(
  session: Session,
  checkout: Checkout,
  id: string,
  number: number,
  start = checkout.files,
): Turn {
  return {
    id,
    number,
    beganAt: performance.now(),
    session,
    checkout,
    start,
    end: start,
    gap: gapBefore(start, session.turns.at(-1), checkout),
    inFiles: [],
    writes: [],
    calls: [],
    justNamed: new Set(),
    movedIn: new Set(),
  };
}

export function addTurn(world: World, session: Session, turn: Turn): void {
  turn.end = turn.checkout.files;
  turn.checkout.applied.push(turn);
  turn.inFiles = [...turn.checkout.applied];
  session.turns.push(turn);
  session.inFiles.push(turn);
  session.had = [...(session.had ?? []), turn];
  turn.line = { turns: [...session.turns], inFiles: [...session.inFiles] };
  session.running = undefined;
  session.redo = [];
  world.tally.add("turns");
}

/** The turn got no stop. Nothing tells whether its open calls ran, nor when they ended. */
function cutOff(world: World, session: Session, turn: Turn): void {
  for (const call of turn.calls) for (const write of [...call.wrote, ...call.waitedThrough]) doubt(world, write, turn);
  addTurn(world, session, turn);
  // The turn ends at its last snapshot, so to the product all that came later is a change since.
  turn.end = turn.lastSeen ?? turn.start;
  world.tally.add("turns cut off");
}

async function prompt(world: World, who: Who): Promise<Session> {
  const seated = world.seats[who];
  const checkout = world.checkoutOf(who);
  if (seated && !seated.running?.isInterrupted) await finishTurn(world, seated);
  const number = world.sessions.filter(({ agent }) => agent).length;
  const agent = seated?.agent ?? { kind: number % 3 === 1 ? "pi" : "claude", nativeId: world.fresh("agent-") };
  agent.promptId = world.fresh("prompt-");
  await send(world, checkout, agent, { event: "prompt" });
  if (seated?.running) cutOff(world, seated, seated.running);

  // Which session a new conversation goes to is the product's choice.
  const { repository } = await world.open(checkout);
  const id = agentBinding.read(repository, bindingKey(repository, agent.kind, agent.nativeId))?.session ?? "";
  const running = Journal.open(repository, id)?.state.running;
  if (!running || (seated?.agent && seated.id !== id))
    throw new Violation("prompt not recorded", readFaults(repository.cacheDir)[0]?.message ?? `it went to ${id}`);
  const session = world.session(id, checkout);
  session.agent = agent;
  // A prompt moves no file, and yet its session is the one at work here from now on.
  if (!isShown(session)) world.tally.add("prompts while the worktree shows another session");
  checkout.shown.set(rootOf(session), session);
  session.running = newTurn(session, checkout, running.turnId, running.number);
  world.seats[who] = session;
  return session;
}

function tell(world: World, { checkout, agent }: Session, signal: Signal): Promise<void> {
  if (!agent) throw new Error("the session has no agent");
  return send(world, checkout, agent, signal);
}

export async function announce(world: World, who: Who, step: Extract<Step, { do: "announce" }>): Promise<void> {
  const seated = world.seats[who];
  const session = seated?.running && !seated.running.isInterrupted ? seated : await prompt(world, who);
  const turn = session.running as Turn;
  const [first] = step.actions;
  // Only Claude Code's payloads tell of waits and of background commands.
  const isClaude = session.agent?.kind === "claude";
  const asks = step.asks && isClaude;
  const call: Call = {
    id: world.fresh("call-"),
    actions: step.actions,
    names: step.named && first && "path" in first ? first.path : undefined,
    state: asks ? "waiting" : "running",
    asks,
    background: step.background && isClaude,
    startedAt: Date.now(),
    wrote: [],
    waitedThrough: [],
  };
  await tell(world, session, { event: "before_call", call });
  if (turn.calls.some(({ state }) => state !== "denied")) world.tally.add("calls in parallel");
  if (world.runningIn(session.checkout).length > 1) world.tally.add("calls beside another session's turn");
  turn.calls.push(call);
  turn.justNamed.clear();
  if (asks) world.tick();
}

export function openCall(session: Session | undefined, back = 0): Call | undefined {
  const turn = session?.running ?? session?.lingering;
  const open = turn && !turn.isInterrupted ? turn.calls.filter(({ state }) => state !== "denied") : [];
  return open.at(-1 - (back % open.length));
}

export function work(world: World, session: Session, call: Call): void {
  if (call.state === "done") return;
  if (call.state === "waiting") {
    Bun.sleepSync(ANSWER_MS);
    call.startedAt = Date.now();
    world.tick();
    world.tally.add("calls approved after a wait");
  }
  call.state = "done";
  const turn = session.running ?? session.lingering;
  for (const action of call.actions) act(world, session.checkout, action, { by: "turn", turn, call });
}

export async function report(world: World, session: Session, call: Call, pause?: boolean): Promise<void> {
  const turn = (session.running ?? session.lingering) as Turn;
  work(world, session, call);
  const pauses = pause && call.names !== undefined && !call.asks;
  // The product allows for a hook's slow start. Here that would cover the whole of the wait.
  const clockOffset = call.asks ? START_SLACK_MS : pauses ? -PAUSE_MS : 0;
  await tell(world, session, { event: "after_call", call, clockOffset });
  turn.calls = turn.calls.filter((other) => other !== call);
  turn.justNamed = new Set(call.names && !pauses ? [call.names] : []);
  if (call.background) {
    session.background = turn;
    turn.excuse = "a command went on in the background";
    world.tally.add("calls left in the background");
  }
  if (session.lingering) {
    session.lingering = undefined;
    turn.end = turn.checkout.files;
    world.tally.add("calls reported late");
  }
}

export function deny(world: World, call: Call): void {
  if (call.state !== "waiting") return;
  call.state = "denied";
  world.tally.add("calls denied");
}

export async function watch(world: World, session: Session): Promise<void> {
  if (openCall(session)?.state !== "waiting") return;
  locked(await world.open(session.checkout), (writer) => observeWait(writer, session.id, { of: "files" }));
  world.noteLook(session.checkout);
}

/** Ends the running turn as its agent would. With `late`, a running shell call is reported only afterwards. */
export async function finishTurn(world: World, session: Session, late?: boolean): Promise<void> {
  const turn = session.running;
  if (turn?.isInterrupted) {
    await tell(world, session, { event: "exit" });
    cutOff(world, session, turn);
    return;
  }
  const outlives = (call: Call) => !call.names && !call.asks && !call.background;
  const lateCall = late ? turn?.calls.findLast(outlives) : undefined;
  for (const call of [...((turn ?? session.lingering)?.calls ?? [])]) {
    if (call.state === "waiting") deny(world, call);
    else if (call.state !== "denied" && call !== lateCall) await report(world, session, call);
  }
  if (!turn) return;
  await tell(world, session, { event: "stop" });
  addTurn(world, session, turn);
  turn.calls = lateCall ? [lateCall] : [];
  session.lingering = lateCall && turn;
  if (lateCall) world.tick();
}

/** A turn of `mendcode run`. `checkout` may be another clone's. */
export async function runTurn(world: World, session: Session, checkout: Checkout, actions: Action[]): Promise<void> {
  const begun = beginManualTurn(await world.open(checkout), { prompt: "Run", agent: "run", session: session.id });
  world.noteLook(checkout);
  const turn = { ...newTurn(session, checkout, begun.turnId, begun.turn), isManual: true };
  session.running = turn;
  for (const action of actions) act(world, checkout, action, { by: "turn", turn });
  await endManualTurn(await world.open(checkout), {
    session: session.id,
    outcome: "completed",
    conversation: () => conversationOf(),
  });
  world.noteLook(checkout);
  addTurn(world, session, turn);
}
