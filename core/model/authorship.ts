/**
 * Whose is a change? Every turn that runs in a worktree gets a step at each snapshot that any of them takes. For each
 * path that changed in a step, each turn has a claim, and claims are all that is compared.
 */
import * as is from "../../git/base/schema";
import { Call, mayHaveRun } from "./calls";

/**
 * Strongest first. `named`: a running tool said that it would write this path. `anywhere`: something that may write
 * any path was running. `unsure`: it may have been, while the user had a question to answer. `background`: a command
 * that had outlived its call may have been.
 */
export const CLAIMS = ["named", "anywhere", "unsure", "background", "none"] as const;
export type Claim = (typeof CLAIMS)[number];

/**
 * `foreign`: another session's. `unknown`: this turn's or someone else's.
 * `outside`: changed while nothing of this turn could write it, so by the user.
 * `background`: by the user, or by a command that this turn left running.
 * `git`: it came with commits that the turn did not write, or from a stash.
 */
export const MARKS = ["foreign", "unknown", "outside", "background", "git"] as const;
export type Mark = (typeof MARKS)[number];

/** Undefined if the change is surely the turn's own. `rival` is the strongest claim of any other turn. */
export function markOf(own: Claim, rival: Claim): Mark | undefined {
  if (own === "named") return rival === "named" ? "unknown" : undefined;
  if (rival === "named") return "foreign";
  if (own === "unsure") return "unknown";
  if (own === "anywhere") return rival === "anywhere" || rival === "unsure" ? "unknown" : undefined;
  if (rival === "anywhere") return "foreign";
  return own === "background" ? "background" : "outside";
}

/** What one turn had at work during a step. */
export const Worker = is.object({
  /** Absent for mendcode's own restores. */
  turnId: is.optional(is.string()),
  /** The claim that it has whatever its calls are. A turn whose calls are not announced may write at any time. */
  always: is.oneOf(CLAIMS),
  calls: is.array(Call),
});
export type Worker = is.Infer<typeof Worker>;

/** `at` is the file system's time of the change, if it has one that can be trusted. */
export const DatedPath = is.object({
  path: is.string(),
  at: is.optional(is.number()),
  /** True or absent. An earlier snapshot has missed the change, so it can be older than the calls of this step. */
  isLate: is.optional(is.boolean()),
});
export type DatedPath = is.Infer<typeof DatedPath>;

export const MarkedPath = is.object({
  path: is.string(),
  mark: is.oneOf(MARKS),
  /** If the end of one of these calls is reported late, the change is the turn's own, or `unknown` if `foreign`. */
  unlessReported: is.optional(is.array(is.string())),
});
export type MarkedPath = is.Infer<typeof MarkedPath>;

/** A file's time lags the clock by up to a tick of the kernel. */
const TICK_MS = 20;

/** The claim of a call that could write a path, given when that path changed. */
export function claimOfCall(call: Call, changedAt: number | undefined, isLate = false): Claim {
  const { announcedAt = 0, startedAt, backgroundSince, unsure, endedBy } = call;
  if (!mayHaveRun(call)) return "none";
  if (call.phase === "unreported") return "background";
  const running = call.paths ? "named" : "anywhere";
  if (changedAt === undefined) return running;
  // A file keeps its times when its folder is moved, so as a rule a time from before the call says nothing.
  if (changedAt < announcedAt - TICK_MS) return isLate ? "none" : running;
  if (startedAt !== undefined && changedAt < startedAt - TICK_MS) return "none";
  const isAfter = (time: number | undefined) => time !== undefined && Math.floor(changedAt) > time;
  if (isAfter(endedBy)) return "none";
  if (isAfter(backgroundSince)) return "background";
  return isAfter(unsure?.from) && !isAfter(unsure?.to) ? "unsure" : running;
}

function strongest(claims: readonly Claim[]): Claim {
  return CLAIMS.find((claim) => claims.includes(claim)) ?? "none";
}

/** Returns a function that lists the calls which could write a path. */
function callFinder({ calls }: Worker): (path: string) => Call[] {
  const named = calls.map((call) => ({ call, paths: call.paths && new Set(call.paths) }));
  return (path) => named.filter(({ paths }) => paths?.has(path) ?? true).map(({ call }) => call);
}

/** The changes that are not surely those of `own`. */
export function markChanges(changed: readonly DatedPath[], own: Worker, rivals: readonly Worker[]): MarkedPath[] {
  const claimant = (worker: Worker) => {
    const callsFor = callFinder(worker);
    return ({ path, at, isLate }: DatedPath) =>
      strongest([worker.always, ...callsFor(path).map((call) => claimOfCall(call, at, isLate))]);
  };
  const ownClaim = claimant(own);
  const rivalClaims = rivals.map(claimant);
  const ownCallsFor = callFinder(own);
  return changed.flatMap((change): MarkedPath[] => {
    const { path } = change;
    const rival = strongest(rivalClaims.map((claim) => claim(change)));
    const mark = markOf(ownClaim(change), rival);
    if (!mark) return [];
    if (mark === "unknown" || rival === "named") return [{ path, mark }];
    const calls = ownCallsFor(path);
    // A call that is reported late is not announced again. It did run, and beside the other session's.
    if (
      mark === "foreign" &&
      calls.some(({ phase, announcedAt }) => phase === "unreported" && announcedAt === undefined)
    )
      return [{ path, mark: "unknown" }];
    const unended = calls.filter(({ phase }) => phase === "denied" || phase === "unreported").map(({ id }) => id);
    return [{ path, mark, unlessReported: unended.length > 0 ? unended : undefined }];
  });
}
