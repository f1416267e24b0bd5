/** A running turn's tool calls, and what is known about when each really ran. */
import * as is from "../../git/base/schema";

const RUN = {
  /**
   * Absent for a call that is running or has run. `waiting` for permission and `denied` calls have written nothing.
   * `unreported`: its turn ended without a word on whether it ran.
   */
  phase: is.optional(is.oneOf(["waiting", "denied", "unreported"])),
  /** It did not start before this time. */
  startedAt: is.optional(is.number()),
  /** The call returned to the model at this time, while its command went on. */
  backgroundSince: is.optional(is.number()),
  /** True or absent. Its command is still running in the background. */
  goesOn: is.optional(is.boolean()),
  /** In this time it may have been running, while the user had another call's question to answer. */
  unsure: is.optional(is.object({ from: is.number(), to: is.number() })),
  /** It was over by this time, however late its end is signalled. */
  endedBy: is.optional(is.number()),
};

export const CallRun = is.object(RUN);
export type CallRun = is.Infer<typeof CallRun>;

export const Call = is.object({
  id: is.string(),
  /** The agent's name for the tool. */
  tool: is.optional(is.string()),
  /** The sub-agent that makes the call. */
  actor: is.optional(is.string()),
  /** The paths that it writes. Absent for a call that may write anywhere, as a shell does. */
  paths: is.optional(is.array(is.string())),
  /** The files outside the worktree that it writes, as absolute paths. */
  outsidePaths: is.optional(is.array(is.string())),
  /** True or absent. It is a shell command, which the agent runs as a process of its own. */
  isCommand: is.optional(is.boolean()),
  /** When the agent announced it, which may be long before it started. */
  announcedAt: is.optional(is.number()),
  /** The first few times at which its command was seen to have no process: it was yet to start, or over. */
  idleAt: is.optional(is.array(is.number())),
  ...RUN,
});
export type Call = is.Infer<typeof Call>;

/** How closely a turn is followed: not at all between its ends, after each tool call, or before and after each. */
export const Watch = is.oneOf(["ends", "after", "calls"]);
export type Watch = is.Infer<typeof Watch>;

/** The tool calls around the latest snapshot. */
export const Activity = is.object({
  watch: Watch,
  /** Announced, and neither ended nor denied yet. */
  open: is.array(Call),
  /** The call that ended last, and when. */
  ended: is.optional(is.object({ call: Call, at: is.number() })),
  /** The agent's own latest call, to which its sub-agents' calls are counted. */
  lead: is.optional(is.string()),
  /** True or absent. A call of this turn has left a command running. */
  hasBackground: is.optional(is.boolean()),
  /** True or absent. Such a command has outlived a call that is no longer open, and its end is not known. */
  leftRunning: is.optional(is.boolean()),
});
export type Activity = is.Infer<typeof Activity>;

/** A call with newer knowledge of its run. Its state is replaced, and a time only by another time. */
export function withRun(call: Call, run: CallRun): Call {
  return {
    ...call,
    phase: run.phase,
    goesOn: run.goesOn,
    startedAt: run.startedAt ?? call.startedAt,
    backgroundSince: run.backgroundSince ?? call.backgroundSince,
    unsure: run.unsure ?? call.unsure,
    endedBy: run.endedBy ?? call.endedBy,
  };
}

export function sameRun(a: CallRun, b: CallRun): boolean {
  const facts = ["phase", "startedAt", "backgroundSince", "unsure", "endedBy"] as const;
  return facts.every((fact) => Bun.deepEquals(a[fact], b[fact]));
}

/** Whether some of what changed between its start and the signal of its end may not be its work. */
export function hasGaps({ unsure, endedBy }: CallRun): boolean {
  return unsure !== undefined || endedBy !== undefined;
}

export function mayHaveRun({ phase }: CallRun): boolean {
  return phase !== "waiting" && phase !== "denied";
}
