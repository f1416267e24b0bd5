import { lineage } from "../../../git/base/paths";
import type { RefUpdate, Remote } from "../../../git/remote/remote";
import type { Repository } from "../../../git/repository/repository";
import { IgnoreRules } from "../../../git/snapshot/ignore";
import { nameUpToFive } from "../../base/errors";
import { type RunningTurn, titleOf } from "../../model/state";
import { locked } from "../../record/lock";
import { repairAndOpen } from "../../record/open-session";
import { unmergedTurns } from "../../store/family";
import { nameTurns } from "../../store/find-turn";
import { JOURNALS, Journal, SESSIONS } from "../../store/journal";
import { removeLeftovers } from "../../store/leftovers";
import { requireSession } from "../../store/sessions";
import type { Workspace } from "../../store/workspace";
import { discard } from "../../upkeep/discard";
import { writeEventLog } from "./combine";
import { fileDroppingRewriter, withoutSnapshots } from "./commits";
import { deliver, untilIdle } from "./deliver";
import { type EventLog, readEventLog } from "./event-log";
import { BRANCHES, copiesAt, objectsAt, treesOf } from "./holdings";
import { mergedForks, withMergedForks } from "./merged-forks";
import { orRefused, type ShareResult } from "./outcome";
import { Downloads, journalsIn } from "./remote-sessions";
import { type Finding, Scanner, type ScanResult } from "./scan";

export interface PushOptions {
  ids: readonly string[];
  noFiles?: boolean;
  /** Leave out the forks that were merged into these sessions. */
  noForks?: boolean;
  /** Put our copy of the turns that the remote has in the place of its own. */
  replace?: boolean;
  /** Patterns of the paths that may go whatever the scan finds in them. */
  allow?: readonly string[];
  allowSensitive?: boolean;
}

/** A session's part of a push that has not been made yet. */
export interface PushPlan extends ShareResult, Partial<ScanResult> {
  updates?: RefUpdate[];
}

const PURGED = "One side has purged something. If it was you, --replace takes it off the remote.";

interface Shareable {
  own: EventLog;
  running: RunningTurn | undefined;
}

function withoutFiles(repository: Repository, log: EventLog): EventLog {
  const { rewrite } = fileDroppingRewriter(repository.objects);
  return { ...log, events: log.events.map((event) => withoutSnapshots(event, rewrite)), commits: new Map() };
}

function refusal(findings: readonly Finding[]): ShareResult["error"] {
  const names = new Set(findings.map(({ path, where }) => path ?? where));
  return {
    code: "invalid_input",
    message: `It holds what should not leave this machine: ${nameUpToFive([...names])}.`,
    hint: "Take it out with `mendcode purge`, or use --no-files. To send it, add --allow PATHS or --allow-sensitive.",
  };
}

function readSession(workspace: Workspace, id: string): Shareable {
  const { repository, state, stored = "" } = repairAndOpen(workspace, id);
  return { own: untilIdle(repository, readEventLog(repository.objects, id, stored)), running: state.running };
}

/**
 * The remote's refs to move. The session's ref is one whenever it is behind, as after a push that moved only the
 * journal.
 */
function updatesFor({ id, tip, state }: Journal, refs: ReadonlyMap<string, string>): RefUpdate[] {
  return Object.entries({ [JOURNALS + id]: tip, [SESSIONS + id]: state.tip }).flatMap(([ref, to]) =>
    to && to !== refs.get(ref) ? [{ ref, id: to, expected: refs.get(ref) }] : [],
  );
}

function hasSession(repository: Repository, id: string): boolean {
  return repository.refs.read(JOURNALS + id) !== undefined;
}

/** For a session that is about to leave: the merged forks that cannot go with it, and its turns that no one merged. */
function notesOnForks(
  repository: Repository,
  { id, mergedInto }: PushPlan,
  offered: ReadonlyMap<string, string>,
): string[] {
  const session = requireSession(repository, id);
  const gone = mergedForks(session).filter((fork) => !hasSession(repository, fork) && !offered.has(fork));
  const unmerged = mergedInto ? unmergedTurns(session, requireSession(repository, mergedInto)).files : [];
  const numbers = unmerged.map(({ number }) => number);
  return [
    ...gone.map((fork) => `The merged fork ${fork} is not in this repository, so blame will name the merge.`),
    ...(numbers.length > 0 ? [`It also holds ${nameTurns(numbers)}, not merged. --no-forks leaves the fork out.`] : []),
  ];
}

/** Works out and scans what each session would send. The remote is only read. */
export function planPush(workspace: Workspace, remote: Remote, options: PushOptions): PushPlan[] {
  const { repository } = workspace;
  const refs = remote.list([`${JOURNALS}*`, `${SESSIONS}*`, `${BRANCHES}*`]);
  const offered = journalsIn(refs);
  using downloads = new Downloads(repository, remote, offered);
  locked(workspace, ({ lock }) => removeLeftovers(repository, lock));
  const allowed = IgnoreRules.of(options.allow ?? [], false);
  const isAllowed = ({ path = "" }: Finding) =>
    options.allowSensitive || lineage(path).some((part) => allowed.matches(part, part !== path));
  const sending = new Map<string, string>();
  let scanner: Scanner | undefined;

  const plan = ({ own, running }: Shareable, copiesOf: (id: string) => Map<string, string>): PushPlan => {
    const { id } = own;
    const { state } = writeEventLog(repository, own);
    const tips = new Map([...copiesOf(id), ...sending]);
    const log = options.noFiles ? withoutFiles(repository, own) : own;
    const { id: remoteId, journal, differsByPurge, ...result } = deliver(repository, log, { tips }, options.replace);
    if (differsByPurge) discard(workspace, downloads.tipsOf([...copiesOf(id).keys()]));
    const notes = [
      ...(running ? [`Turn ${running.number} is still running, and was left out.`] : []),
      ...(differsByPurge && !options.replace ? [PURGED] : []),
    ];
    const planned = { id, remoteId, title: titleOf(state), ...result, turns: state.liveTurns, notes };
    const updates = updatesFor(journal ?? new Journal(repository, remoteId, tips.get(remoteId)), refs);
    if (!journal?.tip) return { ...planned, updates };
    scanner ??= new Scanner(repository, objectsAt(repository, remote, refs));
    const projects = log.events.map((event) => ("turn" in event ? event.turn.project.commit : undefined));
    const scanned = scanner.scan(journal.tip, treesOf(repository, projects));
    const findings = scanned.findings.filter((finding) => !isAllowed(finding));
    if (findings.length > 0) return { ...planned, findings, status: "refused", error: refusal(findings) };
    sending.set(remoteId, journal.tip);
    return { ...planned, ...scanned, updates };
  };
  const planAll = (ids: readonly string[]): PushPlan[] => {
    const sessions = ids.map((id) => orRefused(id, () => readSession(workspace, id)));
    const logs = sessions.flatMap((session) => ("own" in session ? [session.own] : []));
    const copiesOf = copiesAt(downloads, offered, logs);
    return sessions.map((session) =>
      "own" in session ? orRefused(session.own.id, () => plan(session, copiesOf)) : session,
    );
  };
  if (options.noForks) return planAll(options.ids);
  const forksOf = ({ id }: PushPlan) =>
    mergedForks(requireSession(repository, id)).filter((fork) => hasSession(repository, fork));
  return withMergedForks(options.ids, planAll, forksOf).map((planned) =>
    planned.files ? { ...planned, notes: [...planned.notes, ...notesOnForks(repository, planned, offered)] } : planned,
  );
}

/** Each ref moves only if the remote still holds what the plan saw, so a push never overwrites another. */
export function sendPush(remote: Remote, plans: readonly PushPlan[]): PushPlan[] {
  const updates = new Map(plans.flatMap(({ updates = [] }) => updates).map((update) => [update.ref, update]));
  const refused = remote.push([...updates.values()]);
  return plans.map((planned) => {
    const reason = planned.updates?.map(({ ref }) => refused.get(ref)).find((found) => found !== undefined);
    if (reason === undefined) return planned;
    const error: ShareResult["error"] = reason.includes("stale info")
      ? { code: "busy", message: "Someone else pushed it meanwhile.", hint: "Run the command again." }
      : {
          code: "git_failed",
          message: `The remote refused it: ${reason}`,
          hint: "The remote has to let you write refs under refs/mendcode/.",
        };
    return { ...planned, status: "refused", error };
  });
}
