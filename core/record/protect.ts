/** Scans the protected files along with a snapshot, and notes for each running turn what has happened to them. */
import { removeIfPresent } from "../../git/base/disk";
import { isDiskFull } from "../../git/base/errors";
import { FORMAT } from "../../git/base/stored-json";
import type { ProtectedChange } from "../../git/protect/changes";
import { Inventory, inventoryFile } from "../../git/protect/inventory";
import type { ProtectPolicy } from "../../git/protect/rules";
import { type ProtectScan, scanProtected } from "../../git/protect/scan";
import { isContent } from "../../git/snapshot/compare";
import { fingerprint } from "../../git/snapshot/scope";
import type { Snapshot } from "../../git/snapshot/snapshot";
import { SnapshotView, sameEntry } from "../../git/snapshot/view";
import { AGENTS } from "../agents/registry";
import { userErrorOrThrow } from "../base/errors";
import { logFault } from "../base/faults";
import type { Config } from "../config/schema";
import { CREDENTIAL_FILES, IGNORED_SECRET_FILES } from "../secrets/credential-files";
import {
  type ProtectedRecord,
  type ProtectedStep,
  protectedStepsOf,
  type TurnName,
  turnRecord,
  unscannedFile,
  unscannedTurns,
  writeRecords,
} from "../store/protected-changes";
import { type LockedWorkspace, shortId } from "../store/workspace";
import { type Finding, revisedNote } from "./revise-marks";
import type { RunningTurns } from "./running-turns";
import { markPaths, type StepFacts } from "./take-step";

/** A running turn, and what it has had at work since the last scan. */
export interface Witness {
  turn: TurnName;
  facts: StepFacts;
  /** The files before that work. */
  before(): Snapshot;
}

export function protectPolicy({ protect, snapshot }: Config): ProtectPolicy {
  const agents = AGENTS.map(({ projectFiles }) => projectFiles);
  const agentsState = agents.flatMap(({ folder, holdsState, setUp, ownState = [] }) =>
    holdsState ? [`**/${folder}/*`, ...setUp.map((name) => `!/${folder}/${name}`)] : ownState.map((path) => `/${path}`),
  );
  return {
    include: protect.include,
    exclude: [...agentsState, ...snapshot.exclude, ...protect.exclude],
    credentials: [...IGNORED_SECRET_FILES, ...CREDENTIAL_FILES],
    growing: agents.map(({ folder }) => folder),
    maxFileBytes: protect.fileSize,
    maxFiles: protect.files,
    maxTotalBytes: protect.totalSize,
    days: protect.days,
  };
}

/** Undefined if nothing has changed. */
function scan(writer: LockedWorkspace, snapshot: Snapshot, maxNewBytes: number): ProtectScan | undefined {
  const { repository, config, lock } = writer;
  const policy = protectPolicy(config);
  const policyHash = fingerprint(JSON.stringify(policy));
  const previous = Inventory.read(repository);
  const isOfThisSnapshot = previous?.heading.meta === snapshot.meta && previous.heading.policy === policyHash;
  if (isOfThisSnapshot && previous.matchesDisk(repository)) return undefined;
  return scanProtected(repository, lock, { snapshot, policy, policyHash, maxNewBytes, previous });
}

function noteUnscanned(writer: LockedWorkspace, witnesses: readonly Witness[]): void {
  const known = unscannedTurns(writer.repository);
  const added = witnesses.map(({ turn }) => turn).filter(({ turnId }) => !known.some((it) => it.turnId === turnId));
  if (added.length > 0)
    writeRecords(writer, [], [[unscannedFile(writer.repository), JSON.stringify([...known, ...added])]]);
}

/** A file that has only now come to be ignored is not new. Its earlier version is in the last snapshot. */
function withCapturedPast(
  { repository, lock }: LockedWorkspace,
  changes: ProtectedChange[],
  witness: Witness | undefined,
): ProtectedChange[] {
  if (!witness || changes.every(({ from }) => from)) return changes;
  const before = new SnapshotView(repository.objects, witness.before());
  const copies = repository.local.writableProtectedObjects(lock);
  const revised = changes.flatMap((change) => {
    const from = change.from ? undefined : before.entry(change.path);
    if (!from) return change;
    if (sameEntry(from, change.to)) return [];
    if (isContent(from)) copies.write("blob", repository.objects.read(from.id, "blob"));
    return { ...change, from };
  });
  copies.flush();
  return revised;
}

function recordsOf(
  writer: LockedWorkspace,
  changes: ProtectedChange[],
  witnesses: readonly Witness[],
  unscanned: readonly TurnName[],
): ProtectedRecord[] {
  const { repository, host } = writer;
  const step: ProtectedStep = {
    at: host.now(),
    worktree: repository.worktreeKey,
    directory: repository.root,
    changes,
    calls: [],
    marks: [],
  };
  const paths = changes.filter(({ isSame }) => !isSame).map(({ path }) => path);
  const steps = new Map<string, [TurnName, ProtectedStep]>();
  for (const { turn, facts } of witnesses)
    steps.set(turn.turnId, [turn, { ...step, calls: facts.callIds, ...markPaths(writer, paths, facts) }]);
  for (const turn of unscanned)
    steps.set(turn.turnId, [turn, { ...step, marks: paths.map((path) => ({ path, mark: "unknown" })), isLate: true }]);
  if (steps.size === 0) return [{ format: FORMAT, id: shortId(host), steps: [step] }];
  return Array.from(steps.values(), ([turn, next]) => turnRecord(turn, [...protectedStepsOf(repository, turn), next]));
}

/**
 * Does nothing if this snapshot has had its scan. A spooled hook is recorded too late for one, so its turn gets the
 * changes that the next scan finds, as of unknown authorship.
 */
export function protectFiles(
  runningTurns: RunningTurns,
  snapshot: Snapshot | undefined,
  witnesses: readonly Witness[] = [],
  maxNewBytes: number = runningTurns.workspace.config.limits.snapshotSize,
): void {
  const { workspace: writer } = runningTurns;
  const { repository, host, config } = writer;
  if (!snapshot || runningTurns.protectedAlong === snapshot) return;
  if (!config.protect.enabled) {
    // Whatever happens from now on would later be taken for one turn's work.
    if (Inventory.exists(repository)) removeIfPresent(inventoryFile(repository));
    return;
  }
  if (writer.past) {
    noteUnscanned(writer, witnesses);
    return;
  }
  runningTurns.protectedAlong = snapshot;
  const unscanned = unscannedTurns(repository);
  try {
    const found = scan(writer, snapshot, maxNewBytes);
    if (found) {
      const changes = withCapturedPast(writer, found.changes, witnesses[0]);
      const records = changes.length > 0 ? recordsOf(writer, changes, witnesses, unscanned) : [];
      writeRecords(writer, records, [[inventoryFile(repository), found.inventory]]);
    }
    if (unscanned.length > 0) removeIfPresent(unscannedFile(repository));
  } catch (error) {
    if (isDiskFull(error)) throw error;
    logFault(repository.cacheDir, host.now(), `Ignored files were not protected: ${userErrorOrThrow(error).message}`);
    noteUnscanned(writer, witnesses);
  }
}

/** Makes up for the scans that spooled hooks could not make. */
export function catchUpOnProtected(runningTurns: RunningTurns): void {
  if (unscannedTurns(runningTurns.workspace.repository).length > 0) protectFiles(runningTurns, runningTurns.snapshot());
}

/** Marks a turn's changes anew, once it is known how its calls really ran. */
export function reviseProtected(writer: LockedWorkspace, turn: TurnName, findings: readonly Finding[]): void {
  const steps = findings.length > 0 ? protectedStepsOf(writer.repository, turn) : [];
  const revised = steps.map((step) => {
    const note = revisedNote({ ...step, named: [] }, findings);
    return note ? { ...step, marks: note.marks, evidence: note.evidence } : step;
  });
  if (!Bun.deepEquals(revised, steps)) writeRecords(writer, [turnRecord(turn, revised)]);
}
