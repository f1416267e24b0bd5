import type { Repository } from "../../git/repository/repository";
import type { Fault } from "../base/faults";
import { readFaults, strayFaultsFolder } from "../base/faults";
import type { Presence } from "../model/presence";
import { titleOf } from "../model/state";
import type { Usage } from "../model/transcript";
import { type Resident, residentOf } from "../resident/lifetime";
import type { Journal } from "../store/journal";
import { hasRunner, readQueue } from "../store/queue-state";
import { standbyOf } from "../store/standby";
import { type Host, strandedHistoryNotes, type Workspace } from "../store/workspace";
import type { AgentHealth } from "./agent-health";
import { agentHealth, type UnrecordedWorktree, unrecordedWorktrees } from "./agent-health";
import { type DiskUsage, quickDiskUsage } from "./disk-usage";
import { type LockJson, queryLock } from "./lock-status";
import { presenceOf } from "./presence";
import { type ProtectionJson, queryProtection } from "./protection";
import { type Standing, standingsOf } from "./standing";
import { queryWatcher, type WatcherJson } from "./watcher-status";

const RECENT_MS = 7 * 86_400_000;
const MAX_FAULTS = 5;

/** The fields of `Presence` and `Standing` are absent without a session. */
export interface StatusJson extends Partial<Presence>, Partial<Standing> {
  /** Null outside any project. */
  directory: string | null;
  gitDir: string | null;
  /** The git directory that holds the sessions. */
  historyDir: string | null;
  /** Whether that is apart from the user's own refs and objects: after `init --private`, and in a plain folder. */
  private: boolean;
  snapshots: boolean;
  /** When this is null, the fields from `title` to `usage` are absent. */
  session: string | null;
  title?: string;
  /** How many turns are live. */
  turns?: number;
  /** The number of the newest live turn. */
  turn?: number | null;
  canRedo?: boolean;
  usage?: Usage;
  running: { turn: number; at: number; agent: string; preview: string } | null;
  /** Absent if no prompt is waiting. */
  queue?: { prompts: number; held: boolean };
  /** Absent outside any project, and before the first snapshot. */
  protection?: ProtectionJson;
  /** Absent outside any project. */
  watcher?: WatcherJson;
  /** The process that does the hooks' work, while there is one. */
  resident?: Resident;
  /** What history takes. Absent outside any project. */
  disk?: DiskUsage;
  /** Absent unless another process holds the lock. */
  lock?: LockJson;
  agents: AgentHealth[];
  unrecordedWorktrees?: UnrecordedWorktree[];
  faults: Fault[];
}

export interface Status {
  json: StatusJson;
  /** How many undos can be redone. */
  undos: number;
  standbyGitDir?: string;
  /** Histories that may be this folder's. */
  stranded: string[];
}

function recentFaults(host: Host, repository: Repository | undefined): Fault[] {
  const folders = [strayFaultsFolder(host.env), ...(repository ? [repository.cacheDir] : [])];
  return folders
    .flatMap(readFaults)
    .filter(({ at }) => host.now() - at < RECENT_MS)
    .sort((a, b) => a.at - b.at)
    .slice(-MAX_FAULTS);
}

function waitingPrompts({ repository, id }: Journal): StatusJson["queue"] {
  const queue = readQueue(repository, id);
  return queue.entries.length > 0 ? { prompts: queue.entries.length, held: !hasRunner(queue) } : undefined;
}

/** Outside any project there is no workspace, and before the first session no journal. */
export async function queryStatus(host: Host, workspace?: Workspace, journal?: Journal): Promise<Status> {
  const repository = workspace?.repository;
  const state = journal?.state;
  const running = state?.running;
  const agents = workspace ? await agentHealth(workspace) : [];
  const json: StatusJson = {
    directory: repository?.root ?? null,
    gitDir: repository?.location.commonDir ?? null,
    historyDir: repository?.historyDir ?? null,
    private: repository?.history.location.isPrivate ?? false,
    snapshots: workspace?.config.snapshot.enabled ?? false,
    session: state?.id ?? null,
    ...(state && {
      title: titleOf(state),
      turns: state.liveTurns,
      turn: state.last || null,
      canRedo: state.redo.length > 0,
      usage: state.usage,
    }),
    ...(journal && (await presenceOf(journal))),
    ...(journal && standingsOf(journal.repository, [journal.id]).get(journal.id)),
    running: running ? { turn: running.number, at: running.at, agent: running.agent, preview: running.preview } : null,
    queue: journal && waitingPrompts(journal),
    protection: workspace && queryProtection(workspace),
    watcher: workspace && queryWatcher(workspace),
    resident: workspace && residentOf(workspace.repository),
    disk: workspace && (await quickDiskUsage(workspace)),
    lock: repository && queryLock(repository),
    agents,
    unrecordedWorktrees: workspace && (await unrecordedWorktrees(workspace, agents)),
    faults: recentFaults(host, repository),
  };
  return {
    json,
    undos: state?.redo.length ?? 0,
    standbyGitDir: repository && standbyOf(repository)?.gitDir,
    stranded: strandedHistoryNotes(repository?.root ?? host.cwd, host.env),
  };
}
