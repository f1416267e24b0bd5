/** Whether an agent waits for the user now. Each adapter's `waits.ts` answers that from what its agent gives away. */
import type { Owner } from "../../base/processes";
import type { Call } from "../../model/calls";
import type { AskedQuestion, Wait } from "../../model/presence";
import type { LogCursor } from "../../model/state";

export interface WaitQuery {
  /** All that the turn has asked so far, oldest first. */
  questions: readonly AskedQuestion[];
  /** The calls that were announced, and whose end was not signalled. */
  calls: readonly Call[];
  nativeId?: string;
  log?: string;
  cursor?: LogCursor;
  /** The agent's process, if this machine can see it. */
  agent?: Owner;
}

export interface WaitFinding {
  /** Absent if the agent is not waiting. */
  wait?: Wait;
  /** When the latest wait ended, if that is known. */
  answeredAt?: number;
}

export type WaitReader = (query: WaitQuery) => WaitFinding;

/** A question names no call. It can be about any call of its tool that was announced before it. */
export function callsAskedAbout({ tool, since }: AskedQuestion, calls: readonly Call[]): Call[] {
  return calls.filter((call) => (call.announcedAt ?? 0) <= since && (!call.tool || !tool || call.tool === tool));
}

/** A command shows its start by its process, and an edit is over at once. Any other call can run unseen for long. */
export function waitOn(question: AskedQuestion, calls: readonly Call[], seesProcesses: boolean): Wait {
  const wouldShow = calls.length > 0 && calls.every(({ isCommand, paths }) => (isCommand ? seesProcesses : paths));
  return wouldShow ? question : { ...question, mayBeAnswered: true };
}

/** For an agent that signals both a question and its answer. */
export function signalledWait({ questions, calls }: WaitQuery): WaitFinding {
  // An extension from an earlier release reports no questions, but does say which calls are held.
  const held = questions.length === 0 ? calls.find(({ phase }) => phase === "waiting") : undefined;
  if (held) return { wait: { kind: "permission", tool: held.tool, since: held.announcedAt ?? 0 } };
  return {
    wait: questions.find(({ answeredAt }) => answeredAt === undefined),
    answeredAt: Math.max(0, ...questions.map(({ answeredAt = 0 }) => answeredAt)),
  };
}
