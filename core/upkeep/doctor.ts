import { readdirSync } from "node:fs";
import { listIfPresent, lstatIfPresent, removeIfPresent } from "../../git/base/disk";
import { FORMAT } from "../../git/base/stored-json";
import { findGit, runGit } from "../../git/base/system-git";
import { plannedDeletion } from "../../git/maintenance/deletion";
import { diskUsage, localPacks, looseIds, temporaryFiles } from "../../git/maintenance/inventory";
import { platform } from "../../git/platform/current";
import { ownPath } from "../../git/platform/paths";
import { STALE_LOCK_MS } from "../../git/refs/ref-lock";
import { isJobRunning, RepositoryLock } from "../../git/repository/lock";
import { hasEarlierLayout, readCache } from "../../git/snapshot/cache-file";
import { findAdapter, requireAgent } from "../agents/registry";
import { userErrorOrThrow } from "../base/errors";
import { type Fault, faultLog, readFaults, strayFaultsFolder } from "../base/faults";
import { indexFolder } from "../index/database";
import { damagedIndexFiles } from "../index/upkeep";
import { type AgentHealth, agentHealth } from "../query/agent-health";
import { type DiskUsage, fullDiskUsage } from "../query/disk-usage";
import { finishLeftovers } from "../record/lock";
import { repairSetup } from "../setup/install";
import { unfinishedHistoryDir } from "../store/private-history";
import { OUR_REFS } from "../store/refs";
import { sessionIds } from "../store/sessions";
import { unmigrated } from "../store/unmigrated";
import type { LockedWorkspace, Workspace } from "../store/workspace";
import { checkHistory } from "./check-history";
import { refsOutsidePrivateHistory } from "./make-private";

export const CHECKS = ["versions", "config", "refs", "journal", "objects", "caches", "hooks"] as const;

export interface Problem {
  check: (typeof CHECKS)[number];
  message: string;
  /** What the user can do, where `fix` is absent or may not succeed. */
  hint?: string;
  fix?(workspace: LockedWorkspace): void;
}

export interface Diagnosis {
  problems: Problem[];
  fixed: Problem[];
  agents: AgentHealth[];
  faults: Fault[];
  versions: { bun: string; git: string | null; format: number; objectFormat: string; refStorage: string };
  sizes: {
    sessions: number;
    looseObjects: number;
    packs: number;
    objectBytes: number;
    cacheBytes: number;
    indexBytes: number;
  };
  disk: DiskUsage;
  memory: { peakBytes: number };
}

/** One repair can uncover the next, as a journal that is found again shows its session's ref to be behind. */
const MAX_ROUNDS = 3;

function* checkLeftovers(workspace: LockedWorkspace): Generator<Problem> {
  const { repository, host } = workspace;
  try {
    finishLeftovers(workspace);
  } catch (error) {
    const known = userErrorOrThrow(error);
    yield {
      check: "journal",
      message: `An interrupted restore cannot be finished: ${known.message}`,
      hint: known.hint,
    };
  }
  const refs = `${repository.historyDir}/${OUR_REFS}`;
  const names = lstatIfPresent(refs)?.isDirectory() ? readdirSync(refs, { recursive: true, encoding: "utf8" }) : [];
  for (const lock of names.filter((name) => name.endsWith(".lock")).map((name) => refs + ownPath(name))) {
    if (host.now() - (lstatIfPresent(lock)?.mtimeMs ?? host.now()) < STALE_LOCK_MS) continue;
    yield { check: "refs", message: `A crash left ${lock}.`, fix: () => removeIfPresent(lock) };
  }
  if (refsOutsidePrivateHistory(repository).size > 0) {
    yield {
      check: "refs",
      message: "The history is private, but some sessions are among your own refs.",
      hint: "Run `mendcode init --private` to move them.",
    };
  }
  if (lstatIfPresent(unfinishedHistoryDir(repository))) {
    yield {
      check: "objects",
      message: `A crash left a copy of the history in ${unfinishedHistoryDir(repository)}.`,
      fix: () => platform.removeTree(unfinishedHistoryDir(repository)),
    };
  }
  if (plannedDeletion(repository).length > 0 && !isJobRunning(repository, "pack")) {
    yield {
      check: "objects",
      message: "A purge or gc was cut short, and what it was to delete may still be stored.",
      hint: "Run it again. `mendcode gc` deletes only what it had already taken out of the history.",
    };
  }
  const temporary = temporaryFiles(repository.objects);
  if (temporary.length > 0) {
    yield {
      check: "objects",
      message: "A crash left unfinished objects.",
      fix: () => temporary.forEach(removeIfPresent),
    };
  }
  for (const file of listIfPresent(`${repository.cacheDir}/stat`).map(
    (name) => `${repository.cacheDir}/stat/${name}`,
  )) {
    if (!readCache(file) && !hasEarlierLayout(file))
      yield { check: "caches", message: `The cache ${file} is damaged.`, fix: () => removeIfPresent(file) };
  }
  for (const { file, remove } of damagedIndexFiles(repository))
    yield { check: "caches", message: `The index ${file} is damaged.`, fix: remove };
}

/** `init` sets up every agent on PATH. One that the user never opens here has missed nothing. */
async function hasWorkedIn({ repository, host, config }: Workspace, agent: string): Promise<boolean> {
  const importer = await findAdapter(agent)?.importer();
  const search = { root: repository.root, env: host.env, limit: config.limits.importSize };
  try {
    return ((await importer?.find?.(search)) ?? []).length > 0;
  } catch (error) {
    userErrorOrThrow(error);
    return true;
  }
}

async function checkSetup(workspace: LockedWorkspace, agents: readonly AgentHealth[]): Promise<Problem[]> {
  const { problem } = workspace;
  const problems: Problem[] = problem ? [{ check: "config", message: problem.message, hint: problem.hint }] : [];
  for (const { agent, title, state, problem: why, file, level } of agents) {
    if (state === "needs_approval" && (await hasWorkedIn(workspace, agent)))
      problems.push({ check: "hooks", message: `${title} is not being recorded yet.`, hint: why });
    if (state !== "broken") continue;
    const setup = await requireAgent(agent).setup();
    // With no file to go by, its settings could not be read, and are not ours to mend.
    const fix = file && level === "project" ? () => repairSetup(workspace, setup) : undefined;
    problems.push({
      check: "hooks",
      message: `${title} is not being recorded: ${why}`,
      hint: `Run \`mendcode init${level === "user" ? " --global" : ""}\`.`,
      fix,
    });
  }
  return problems;
}

function describe(workspace: Workspace): Pick<Diagnosis, "versions" | "sizes" | "memory"> {
  const { repository } = workspace;
  const { objects, config, cacheDir, env } = repository;
  const git = findGit(env) ? runGit(repository, ["version"]).replace("git version", "").trim() : null;
  return {
    versions: {
      bun: Bun.version,
      git,
      format: FORMAT,
      objectFormat: objects.hashName,
      refStorage: config.get("extensions.refstorage") ?? "files",
    },
    sizes: {
      sessions: sessionIds(repository).length,
      looseObjects: looseIds(objects).length,
      packs: localPacks(objects).length,
      objectBytes: diskUsage(objects.directory),
      cacheBytes: diskUsage(cacheDir),
      indexBytes: diskUsage(indexFolder(repository)),
    },
    memory: { peakBytes: process.resourceUsage().maxRSS * 1024 },
  };
}

/** Checks everything that mendcode keeps. With `repair`, mends what it can and checks again. */
export async function diagnose(workspace: Workspace, repair: boolean): Promise<Diagnosis> {
  const findings = await check(workspace, repair);
  return { ...findings, disk: await fullDiskUsage(workspace), ...describe(workspace) };
}

async function check(
  workspace: Workspace,
  repair: boolean,
): Promise<Pick<Diagnosis, "problems" | "fixed" | "agents" | "faults">> {
  const { repository, host } = workspace;
  // Reading all of history takes long, so hooks are kept waiting for it only to confirm and mend what was found.
  const isHistorySound = !unmigrated(repository) && checkHistory(repository).next().done;
  // Not through `locked`, which would throw on a restore that cannot be finished. Here that is a finding.
  using lock = new RepositoryLock(repository);
  const writer = { ...workspace, lock };
  const tried = new Map<string, Problem>();
  for (let round = 1; ; round++) {
    const agents = await agentHealth(workspace);
    const problems = [
      ...checkLeftovers(writer),
      ...(isHistorySound ? [] : checkHistory(repository)),
      ...(await checkSetup(writer, agents)),
    ];
    const untried =
      repair && round <= MAX_ROUNDS ? problems.filter(({ fix, message }) => fix && !tried.has(message)) : [];
    for (const problem of untried) {
      tried.set(problem.message, problem);
      problem.fix?.(writer);
    }
    if (untried.length > 0) continue;
    const fixed = [...tried.values()].filter(({ message }) => !problems.some((left) => left.message === message));
    const folders = [strayFaultsFolder(host.env), repository.cacheDir];
    const faults = folders.flatMap(readFaults);
    // A repair clears the fault logs, so this report is the last to show those faults.
    if (repair) for (const folder of folders) removeIfPresent(faultLog(folder));
    return { problems, fixed, agents, faults };
  }
}
