/** Gives every turn that runs in a worktree a step up to now, saying whose each change was. */

import type { Trust } from "../../git/snapshot/policy";
import type { Snapshot } from "../../git/snapshot/snapshot";
import { findAdapter } from "../agents/registry";
import type { CallMoment } from "../agents/shared/adapter";
import { type Claim, claimOfCall, type Worker } from "../model/authorship";
import { type Activity, type Call, hasGaps, mayHaveRun, sameRun, withRun } from "../model/calls";
import type { RunningTurn } from "../model/state";
import type { Journal } from "../store/journal";
import { sessionHome } from "../store/local";
import { fileTimes } from "../store/moment";
import { latestSnapshot } from "../store/steps";
import type { Workspace } from "../store/workspace";
import { protectFiles, reviseProtected, type Witness } from "./protect";
import { type Finding, stepsAfter } from "./revise-marks";
import type { RunningTurns } from "./running-turns";
import { type StepFacts, takeStep } from "./take-step";

/** How long after a call its files may still be rewritten for it, by a formatter that runs beside our hook. */
const FORMATTER_WINDOW_MS = 3000;

export interface Observation {
  /** The turn that is signalling. */
  journal?: Journal;
  /** What that turn has been doing since its last snapshot, if its signal says more than its state does. */
  activity?: Activity;
  /** The id of its open call that has just ended. */
  ending?: string;
  /** How the turn itself has ended, if it has. */
  isOver?: Exclude<CallMoment, "open" | "ended">;
  /** The sub-agents that go on after that. Their calls stay open. */
  stillWorking?: readonly string[];
  /** Paths that mendcode itself has just written. */
  restored?: readonly string[];
  /** How far the snapshot takes a watcher's word. See `trust.ts`. */
  trust?: Trust;
}

/** How a running turn stands after a snapshot. */
export type Progress = Pick<RunningTurn, "steps" | "activity" | "git">;

interface Participant {
  journal: Journal;
  running: RunningTurn;
  activity: Activity;
}

/** The open calls, with what the agent's adapter can find out about each by now. */
function informedCalls(
  { journal, running, activity }: Participant,
  momentOf: (call: Call) => CallMoment,
  at: number | undefined,
): Call[] {
  const adapter = activity.open.length > 0 ? findAdapter(running.agent) : undefined;
  const log = adapter?.runOf && sessionHome.read(journal.repository, journal.id)?.log;
  return activity.open.map((call) => {
    const moment = momentOf(call);
    const run = adapter?.runOf?.(call, { moment, log, cursor: journal.state.cursor, at });
    if (run) return withRun(call, run);
    const isUnreported = moment === "stopped" && mayHaveRun(call) && call.backgroundSince === undefined;
    return isUnreported ? withRun(call, { phase: "unreported" }) : call;
  });
}

/** The calls whose run is known better than the turn's steps assumed. */
function findingsOf({ running, activity }: Participant): Finding[] {
  const startedLate = ({ startedAt = 0, announcedAt = 0 }: Call) => startedAt > announcedAt;
  const isNews = (call: Call) => {
    const assumed = running.activity.open.find(({ id }) => id === call.id);
    if (!assumed || sameRun(call, assumed)) return false;
    const ranSteadily = !call.phase && call.backgroundSince === undefined && !hasGaps(call);
    return !ranSteadily || startedLate(call) || startedLate(assumed);
  };
  return activity.open.filter(isNews).map((call) => ({ turnId: running.turnId, call }));
}

/**
 * The call that ended last still claims the files that it named, if they changed just after its end. A path in
 * `beingWritten` is left to the open call that names it.
 */
function formatterWrites(workspace: Workspace, { ended }: Activity, beingWritten: ReadonlySet<string>): Call[] {
  const paths = ended?.call.paths?.filter((path) => {
    if (beingWritten.has(path)) return false;
    const { changedAt = 0, bornAt } = fileTimes(workspace, path);
    return bornAt !== undefined && changedAt > ended.at && changedAt < ended.at + FORMATTER_WINDOW_MS;
  });
  return ended && paths?.length ? [{ id: ended.call.id, actor: ended.call.actor, paths }] : [];
}

/** The call that ended last also claims what it wrote without an event, which the snapshot at its end has missed. */
function missedWrites(workspace: Workspace, { ended }: Activity, foundLate: Iterable<string> = []): Call[] {
  if (!ended) return [];
  const { id, actor, paths: named } = ended.call;
  const finished = { ...ended.call, endedBy: ended.call.endedBy ?? ended.at };
  const paths = [...foundLate].filter((path) => {
    if (named && !named.includes(path)) return false;
    const claim = claimOfCall(finished, fileTimes(workspace, path).changedAt, true);
    return claim === "named" || claim === "anywhere";
  });
  return paths.length > 0 ? [{ id, actor, paths }] : [];
}

/** Unless every call is announced before it runs, one may be running at any time. */
function standingClaim({ watch, hasBackground }: Activity): Claim {
  if (watch !== "calls") return "anywhere";
  return hasBackground ? "background" : "none";
}

/** Commits the other turns' steps. The signalling turn's progress is returned, for the event that the caller writes. */
export function observe(runningTurns: RunningTurns, observation: Observation = {}): Progress | undefined {
  const { journal: signalling, ending, isOver, stillWorking = [], restored = [], trust } = observation;
  const { workspace } = runningTurns;
  const { objects } = workspace.repository;
  const momentOf = (journal: Journal, { id, actor }: Call): CallMoment => {
    if (journal !== signalling) return "open";
    if (id === ending) return "ended";
    return actor && stillWorking.includes(actor) ? "open" : (isOver ?? "open");
  };
  const others = runningTurns.journals().filter(({ id }) => id !== signalling?.id);
  const participants = [...others, ...(signalling ? [signalling] : [])].flatMap((journal): Participant[] => {
    const { running } = journal.state;
    if (!running) return [];
    // Before the adapter is asked: a call that has not started by then has had no part in the snapshot.
    runningTurns.snapshotFor(running, trust);
    const isSignalling = journal === signalling;
    const activity = (isSignalling && observation.activity) || running.activity;
    const open = informedCalls({ journal, running, activity }, (call) => momentOf(journal, call), workspace.past?.at);
    return [{ journal, running, activity: { ...activity, open } }];
  });

  const findings = participants.flatMap(findingsOf);
  const mayWrite = (call: Call) => mayHaveRun(call) && call.paths?.length !== 0;
  // Only a provisional step is sure to date its changes, which a call with gaps needs too.
  const isProvisional = participants.some((it) =>
    it.activity.open.some((call) => mayWrite(call) && (momentOf(it.journal, call) === "open" || hasGaps(call))),
  );
  const allRunning = participants.flatMap(({ activity }) => activity.open.filter(mayHaveRun));
  const beingWritten = new Set(allRunning.flatMap(({ paths }) => paths ?? []));
  const turns = participants.map((participant) => {
    const { running, activity } = participant;
    const calls = [
      ...activity.open,
      ...formatterWrites(workspace, activity, beingWritten),
      ...missedWrites(workspace, activity, runningTurns.snapshotFor(running, trust)?.foundLate),
    ];
    const worker: Worker = { turnId: running.turnId, always: standingClaim(activity), calls };
    return { ...participant, worker };
  });
  const restore: Worker[] =
    restored.length > 0 ? [{ always: "none", calls: [{ id: "restore", paths: [...restored] }] }] : [];

  let own: Progress | undefined;
  let taken: Snapshot | undefined;
  const witnesses: Witness[] = [];
  for (const { journal, running, activity, worker } of turns) {
    const isSignalling = journal === signalling;
    const cutOff = isSignalling && isOver === "cut_off";
    const ran = worker.calls.filter(mayHaveRun);
    const callIds = [...new Set(ran.map((call) => (call.actor && activity.lead) || call.id))];
    const revised = { ...running, steps: stepsAfter(objects, running, findings) };
    const snapshot = runningTurns.snapshotFor(running, trust);
    const facts: StepFacts = {
      own: worker,
      rivals: [...restore, ...turns.map((other) => other.worker).filter((other) => other !== worker)],
      callIds,
      outsidePaths: isSignalling ? ran.find(({ id }) => id === ending)?.outsidePaths : undefined,
      isProvisional,
      cutOff,
      always: isSignalling && !cutOff && callIds.length > 0,
      foundLate: snapshot?.foundLate,
    };
    const { steps, git } = snapshot ? takeStep(workspace, revised, snapshot, facts) : revised;
    const turn = { session: journal.id, number: running.number, turnId: running.turnId };
    reviseProtected(workspace, turn, findings);
    if (snapshot) witnesses.push({ turn, facts, before: () => latestSnapshot(objects, running) });
    taken ??= snapshot;
    const open = activity.open.filter(({ phase }) => phase !== "denied");
    const progress = { steps, git, activity: { ...activity, open } };
    if (isSignalling) own = progress;
    else if (steps !== running.steps || !Bun.deepEquals(git, running.git)) {
      journal.append({ type: "tool_stepped", at: workspace.host.now(), ...progress });
      journal.commit(workspace);
    }
  }
  protectFiles(runningTurns, taken, witnesses);
  return own;
}

/** The same, for a turn that has to be running. */
export function observeTurn(runningTurns: RunningTurns, observation: Observation & { journal: Journal }): Progress {
  const progress = observe(runningTurns, observation);
  if (!progress) throw new Error("no turn is running");
  return progress;
}
