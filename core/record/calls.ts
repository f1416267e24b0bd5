/** The life of a tool call. It stays open until it ends, is denied, or its turn ends. The caller commits the journal. */
import { type Activity, type Call, type CallRun, mayHaveRun, withRun } from "../model/calls";
import type { Journal } from "../store/journal";
import { observeTurn } from "./observe";
import type { RunningTurns } from "./running-turns";
import { TRUST_AFTER_CALL, TRUST_DURING_CALL, trustBeforeCall } from "./trust";

/**
 * A start that is worked out from a call's duration is late by however long our hook took to start. Changes within
 * this margin before it count as the call's, since leaving a turn's own file behind is the worse mistake.
 */
export const START_SLACK_MS = 1000;

function activityIn({ state }: Journal): Activity {
  if (!state.running) throw new Error("no turn is running");
  return state.running.activity;
}

export function beforeCall(runningTurns: RunningTurns, journal: Journal, call: Call): void {
  const at = runningTurns.workspace.host.now();
  const trust = trustBeforeCall(activityIn(journal));
  const { activity, ...progress } = observeTurn(runningTurns, { journal, trust });
  const open = [...activity.open.filter(({ id }) => id !== call.id), { ...call, announcedAt: at }];
  const lead = call.actor ? activity.lead : call.id;
  const next: Activity = { ...activity, watch: "calls", open, lead, ended: undefined };
  journal.append({ type: "tool_stepped", at, ...progress, activity: next });
}

/** `call` carries what the signal knows of its run. It need not have been announced. */
export function afterCall(runningTurns: RunningTurns, journal: Journal, call: Call): void {
  const before = activityIn(journal);
  const announced = before.open.find(({ id }) => id === call.id);
  const ending = withRun({ ...announced, ...call, startedAt: announced?.startedAt }, call);
  const others = ({ open }: Activity) => open.filter(({ id }) => id !== call.id);
  const lead = call.actor ? before.lead : call.id;
  const at = runningTurns.workspace.host.now();
  const during = { ...before, open: [...others(before), ending], lead };
  const observation = { journal, activity: during, ending: call.id, trust: TRUST_AFTER_CALL };
  const { activity, ...progress } = observeTurn(runningTurns, observation);
  const ran = activity.open.find((it) => it.id === call.id && mayHaveRun(it));
  const next: Activity = {
    watch: activity.watch,
    open: others(activity),
    lead,
    ended: ran ? { call: ran, at } : activity.ended,
    hasBackground: activity.hasBackground || ran?.backgroundSince !== undefined || undefined,
    leftRunning: activity.leftRunning || call.goesOn,
  };
  journal.append({ type: "tool_stepped", at, ...progress, activity: next });
}

/** With no id, it is about every open call. */
function withRuns(activity: Activity, id: string | undefined, run: (call: Call) => CallRun): Activity {
  const open = activity.open.map((call) => (id === undefined || call.id === id ? withRun(call, run(call)) : call));
  return { ...activity, open };
}

/** A call waits for permission, and its start will be signalled. Until then it claims nothing. */
export function callWaits(runningTurns: RunningTurns, journal: Journal, id: string | undefined): void {
  const activity = withRuns(activityIn(journal), id, () => ({ phase: "waiting" }));
  const progress = observeTurn(runningTurns, { journal, activity, trust: TRUST_DURING_CALL });
  journal.append({ type: "tool_stepped", at: runningTurns.workspace.host.now(), ...progress });
}

/** A call is about to start, and its agent waits for us. Nothing that has changed so far is its work. */
export function callStarts(runningTurns: RunningTurns, journal: Journal, id: string | undefined): void {
  const waiting = withRuns(activityIn(journal), id, () => ({ phase: "waiting" }));
  const { activity, ...progress } = observeTurn(runningTurns, { journal, activity: waiting, trust: TRUST_DURING_CALL });
  const at = runningTurns.workspace.host.now();
  journal.append({ type: "tool_stepped", at, ...progress, activity: withRuns(activity, id, () => ({})) });
}

/** Notes that these open commands had no process at `at`. */
export function callsAreIdle(journal: Journal, ids: readonly string[], at: number): void {
  const { running } = journal.state;
  if (!running) return;
  const { steps, git, activity } = running;
  const open = activity.open.map((call) =>
    ids.includes(call.id) ? { ...call, idleAt: [...(call.idleAt ?? []), at] } : call,
  );
  journal.append({ type: "tool_stepped", at, steps, git, activity: { ...activity, open } });
}

/** Takes a step while a permission question is open. If known, no open call in `ids` had started by `waitingAt`. */
export function stepDuringWait(
  runningTurns: RunningTurns,
  journal: Journal,
  waitingAt: number | undefined,
  ids?: readonly string[],
): void {
  const activity = withRuns(activityIn(journal), undefined, ({ id, phase }) => ({
    phase,
    startedAt: !ids || ids.includes(id) ? waitingAt : undefined,
  }));
  const progress = observeTurn(runningTurns, { journal, activity });
  journal.append({ type: "tool_stepped", at: runningTurns.workspace.host.now(), ...progress });
}
