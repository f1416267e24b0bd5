import { GitError } from "../../../git/errors";
import { reachableFrom } from "../../../git/maintenance/reachability";
import { readCommit } from "../../../git/objects/commit";
import type { RefUpdate, Remote } from "../../../git/remote/remote";
import type { Repository } from "../../../git/repository";
import { nameUpToFive } from "../../errors";
import { openSession } from "../../history/open-session";
import { titleOf } from "../../model/state";
import { JOURNALS, Journal, SESSIONS } from "../../store/journal";
import type { Workspace } from "../../workspace";
import { Rewriter, withoutSnapshots } from "./commits";
import { deliver, untilIdle } from "./deliver";
import { type Line, mayBeLineOf, originOf, readLine } from "./line";
import { type Outcome, orRefused } from "./outcome";
import { type Cargo, Scanner } from "./scan";
import { journalsIn, Staging } from "./staging";

export interface PushOptions {
  ids: readonly string[];
  noFiles?: boolean;
  /** Put our copy of the turns that the remote has in the place of its own. */
  replace?: boolean;
  allowSensitive?: boolean;
}

/** A session's part of a push that has not been made yet. */
export interface Parcel extends Outcome, Partial<Cargo> {
  updates?: RefUpdate[];
}

const BRANCHES = "refs/heads/";

function treesOf({ objects }: Repository, commits: Iterable<string | undefined>): string[] {
  return [...new Set(commits)].flatMap((id) =>
    id && objects.find(id)?.type === "commit" ? [readCommit(objects, id).tree] : [],
  );
}

/** What the remote is known to hold: its sessions, and the files of its branches as far as we have those. */
function objectsAt(repository: Repository, remote: Remote, refs: ReadonlyMap<string, string>): Set<string> {
  const tracked = remote.name ? repository.refs.list(`refs/remotes/${remote.name}/`).values() : [];
  const branches = [...refs].filter(([ref]) => ref.startsWith(BRANCHES)).map(([, id]) => id);
  const journals = [...journalsIn(refs).values()].filter((id) => repository.objects.has(id));
  const trees = treesOf(repository, [...branches, ...tracked]);
  try {
    return new Set(reachableFrom(repository, [...journals, ...trees]).keys());
  } catch (error) {
    // We may have only part of someone else's session. Then more is scanned than will be sent.
    if (!(error instanceof GitError)) throw error;
    return new Set(reachableFrom(repository, trees).keys());
  }
}

function withoutFiles(repository: Repository, line: Line): Line {
  const { commit } = new Rewriter(repository.objects, true);
  return { ...line, events: line.events.map((event) => withoutSnapshots(event, commit)), commits: [] };
}

function refusal({ findings }: Cargo): Outcome["error"] {
  const names = new Set(findings.map(({ path, where }) => path ?? where));
  return {
    code: "invalid_input",
    message: `It holds what should not leave this machine: ${nameUpToFive([...names])}.`,
    hint: "Take it out with `mendcode purge`, leave files out with --no-files, or send it with --allow-sensitive.",
  };
}

/** Works out and scans what each session would send. The remote is only read. */
export function planPush(workspace: Workspace, remote: Remote, options: PushOptions): Parcel[] {
  const { repository } = workspace;
  const refs = remote.list([`${JOURNALS}*`, `${SESSIONS}*`, `${BRANCHES}*`]);
  const offered = journalsIn(refs);
  using staging = new Staging(repository, remote);
  let scanner: Scanner | undefined;
  const sending = new Map<string, string>();

  const plan = (id: string): Parcel => {
    const { head: live, stored = "" } = openSession(workspace, id);
    const own = untilIdle(repository, readLine(repository.objects, id, stored));
    const { head } = new Journal(repository, id, own.commits.at(-1));
    const isKin = mayBeLineOf(originOf(head));
    const kin = [...offered].filter(([other]) => other === id || isKin(other));
    const lacking = kin.filter(([, tip]) => !own.commits.includes(tip)).map(([other]) => other);
    staging.download(lacking);
    const held = kin.map(([other, tip]) => [other, lacking.includes(other) ? staging.tip(other) : tip] as const);
    const line = options.noFiles ? withoutFiles(repository, own) : own;
    const delivery = deliver(repository, line, { tips: new Map([...held, ...sending]) }, options.replace);
    const { id: remoteId, status, journal, newTurns, differsByPurge } = delivery;
    const notes = [
      ...(live.running ? [`Turn ${live.running.number} is still running, and was left out.`] : []),
      ...(differsByPurge ? ["One side has purged something. If it was you, --replace takes it off the remote."] : []),
    ];
    const parcel = { id, remoteId, title: titleOf(head), status, turns: head.liveTurns, newTurns, notes };
    const result = journal ?? new Journal(repository, remoteId, new Map([...held, ...sending]).get(remoteId));
    const updates = [
      [JOURNALS, result.tip],
      [SESSIONS, result.head.tip],
    ].flatMap(([folder = "", to]) => {
      const [ref, expected] = [folder + remoteId, refs.get(folder + remoteId)];
      return to && to !== expected ? [{ ref, id: to, expected }] : [];
    });
    if (!journal?.tip) return { ...parcel, updates };
    scanner ??= new Scanner(repository, objectsAt(repository, remote, refs));
    const projects = line.events.map((event) => ("turn" in event ? event.turn.project.commit : undefined));
    const cargo = scanner.scan(journal.tip, treesOf(repository, projects));
    if (cargo.findings.length > 0 && !options.allowSensitive)
      return { ...parcel, ...cargo, status: "refused", error: refusal(cargo) };
    sending.set(remoteId, journal.tip);
    return { ...parcel, ...cargo, updates };
  };
  return options.ids.map((id) => orRefused(id, () => plan(id)));
}

/** Each ref moves only if the remote still holds what the plan saw, so a push never overwrites another. */
export function sendPush(remote: Remote, parcels: readonly Parcel[]): Parcel[] {
  const updates = new Map(parcels.flatMap(({ updates = [] }) => updates).map((update) => [update.ref, update]));
  const refused = remote.push([...updates.values()]);
  return parcels.map((parcel) => {
    const reason = parcel.updates?.map(({ ref }) => refused.get(ref)).find((found) => found !== undefined);
    if (reason === undefined) return parcel;
    const error: Outcome["error"] = reason.includes("stale info")
      ? { code: "busy", message: "Someone else pushed it meanwhile.", hint: "Run the command again." }
      : {
          code: "git_failed",
          message: `The remote refused it: ${reason}`,
          hint: "The remote has to let you write refs under refs/mendcode/.",
        };
    return { ...parcel, status: "refused", error };
  });
}
