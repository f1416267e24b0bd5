/**
 * What has happened to protected files, in one record for each turn, and one for each change that no turn made. The
 * records lie beside the copies, since even a file's name or hash must not leave with a push.
 */
import { listIfPresent, readIfPresent, removeIfPresent } from "../../git/base/disk";
import * as is from "../../git/base/schema";
import { shortHash } from "../../git/base/short-hash";
import { FORMAT, parseStored } from "../../git/base/stored-json";
import { ProtectedChange } from "../../git/protect/changes";
import type { Repository } from "../../git/repository/repository";
import { unlessDamaged } from "../base/errors";
import { DatedPath, MarkedPath, Worker } from "../model/authorship";
import type { LockedWorkspace } from "./workspace";

/** What one scan found. `calls`, `marks` and `evidence` are as in a step of the turn. */
const ProtectedStep = is.object({
  at: is.number(),
  /** The key of the worktree, and its root. */
  worktree: is.string(),
  directory: is.string(),
  changes: is.array(ProtectedChange),
  calls: is.array(is.string()),
  marks: is.array(MarkedPath),
  evidence: is.optional(is.object({ changed: is.array(DatedPath), own: Worker, rivals: is.array(Worker) })),
  /** True or absent. No scan was possible during the turn, so the changes may be from before or after it. */
  isLate: is.optional(is.boolean()),
  /** True or absent. The user has been warned of what it destroyed. */
  isTold: is.optional(is.boolean()),
});
export type ProtectedStep = is.Infer<typeof ProtectedStep>;

export const TurnName = is.object({ session: is.string(), number: is.number(), turnId: is.string() });
export type TurnName = is.Infer<typeof TurnName>;

const ProtectedRecord = is.object({
  format: is.number(),
  id: is.string(/^[0-9a-f]+$/),
  turn: is.optional(TurnName),
  steps: is.array(ProtectedStep),
});
export type ProtectedRecord = is.Infer<typeof ProtectedRecord>;

const RECORDS = "changes";

function recordFile({ local }: Repository, id: string): string {
  return `${local.protectedDir}/${RECORDS}/${id}`;
}

export function recordIdOf(turnId: string): string {
  return shortHash(turnId).slice(0, 12);
}

/** Undefined if there is none, or it is damaged. */
export function readRecord(repository: Repository, id: string): ProtectedRecord | undefined {
  const text = readIfPresent(recordFile(repository, id));
  return text && unlessDamaged(() => parseStored(ProtectedRecord, text, "A record of protected files"));
}

export function recordIds({ local }: Repository): string[] {
  return listIfPresent(`${local.protectedDir}/${RECORDS}`).filter((name) => /^[0-9a-f]+$/.test(name));
}

export function lastChangeOf({ steps }: ProtectedRecord): number {
  return steps.at(-1)?.at ?? 0;
}

/** Newest first. */
export function readRecords(repository: Repository): ProtectedRecord[] {
  const records = recordIds(repository).flatMap((id) => readRecord(repository, id) ?? []);
  return records.sort((a, b) => lastChangeOf(b) - lastChangeOf(a));
}

export function protectedStepsOf(repository: Repository, { turnId }: Pick<TurnName, "turnId">): ProtectedStep[] {
  return readRecord(repository, recordIdOf(turnId))?.steps ?? [];
}

export function turnRecord(turn: TurnName, steps: ProtectedStep[]): ProtectedRecord {
  return { format: FORMAT, id: recordIdOf(turn.turnId), turn, steps };
}

/** Writes the records, and after them the `others`, which are files by path. */
export function writeRecords(
  { repository, lock }: LockedWorkspace,
  records: readonly ProtectedRecord[],
  others: readonly [string, string][] = [],
): void {
  const files = records.map((record): [string, string] => [recordFile(repository, record.id), JSON.stringify(record)]);
  repository.local.writeProtected(lock, [...files, ...others]);
}

/** For a turn that has been given another number. */
export function renumberRecord(writer: LockedWorkspace, turn: TurnName): void {
  const steps = protectedStepsOf(writer.repository, turn);
  if (steps.length > 0) writeRecords(writer, [turnRecord(turn, steps)]);
  const unscanned = unscannedTurns(writer.repository).map((it) => (it.turnId === turn.turnId ? turn : it));
  if (unscanned.includes(turn))
    writeRecords(writer, [], [[unscannedFile(writer.repository), JSON.stringify(unscanned)]]);
}

export function removeRecord({ repository, lock }: LockedWorkspace, id: string): void {
  lock.assertHeld();
  removeIfPresent(recordFile(repository, id));
}

/** The file that lists the turns which have run in this worktree since its last scan. It is absent if none has. */
export function unscannedFile({ local, worktreeKey }: Repository): string {
  return `${local.protectedDir}/unscanned/${worktreeKey}`;
}

export function unscannedTurns(repository: Repository): TurnName[] {
  const text = readIfPresent(unscannedFile(repository));
  return (text && unlessDamaged(() => parseStored(is.array(TurnName), text, "The list of unscanned turns"))) ?? [];
}
