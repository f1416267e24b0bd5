/** What the user is told about a turn at once, in the agent or by the command that runs it. */
import { onDisk } from "../../git/base/paths";
import { compareSnapshots } from "../../git/snapshot/compare";
import { readContent } from "../../git/snapshot/file-content";
import type { Snapshot } from "../../git/snapshot/snapshot";
import { SnapshotView } from "../../git/snapshot/view";
import { namePaths, unlessDamaged, unlessUserError } from "../base/errors";
import {
  isOthers,
  isWorthTelling,
  markedChanges,
  type ProtectedChangeJson,
  summaryOfSteps,
} from "../changes/protected";
import type { RunningTurn } from "../model/state";
import { countMarkers } from "../secrets/markers";
import { protectedStepsOf, readRecord, recordIdOf, writeRecords } from "../store/protected-changes";
import type { LockedWorkspace, Workspace } from "../store/workspace";

/** A model does not write larger files. */
const MAX_WRITTEN_BYTES = 1 << 20;

function names(files: readonly ProtectedChangeJson[]): string {
  return namePaths(files.map(({ path }) => path));
}

export function lossWarning(losses: readonly ProtectedChangeJson[]): string {
  const { deleted = [], emptied = [] } = Object.groupBy(losses, ({ status }) => status);
  const did = [deleted.length > 0 && `deleted ${names(deleted)}`, emptied.length > 0 && `emptied ${names(emptied)}`];
  const uncopied = losses.filter(({ unprotected }) => unprotected);
  const isPartlyCopied = ({ path }: ProtectedChangeJson) =>
    losses.some((inside) => !inside.unprotected && path.endsWith("/") && inside.path.startsWith(path));
  const noCopyOf = uncopied.some(isPartlyCopied) ? "no whole copy of" : "no copy of";
  const command = emptied.some(({ unprotected }) => !unprotected) ? "mendcode undo --ignored" : "mendcode undo";
  const what = uncopied.length > 0 ? "the rest" : "that";
  return [
    `This turn ${did.filter(Boolean).join(" and ")}, which git does not have.`,
    ...(uncopied.length > 0 ? [`mendcode has ${noCopyOf} ${names(uncopied)}.`] : []),
    ...(uncopied.length < losses.length ? [`\`${command}\` brings ${what} back.`] : []),
  ].join(" ");
}

function exposureWarning(paths: readonly string[]): string {
  return `This turn stopped git from ignoring ${namePaths(paths)}, so snapshots hold that now. Ignore it again, and \`mendcode purge PATH\` takes it out of them.`;
}

/** About the protected files that a turn has deleted, emptied or exposed since this was last asked. */
export function takeLossWarning(writer: LockedWorkspace, turnId: string): string[] {
  const record = writer.past ? undefined : readRecord(writer.repository, recordIdOf(turnId));
  if (!record) return [];
  const untold = record.steps.filter(({ isTold }) => !isTold);
  const isLoss = (change: ProtectedChangeJson) =>
    (change.status === "deleted" || change.status === "emptied") && isWorthTelling(change);
  const fresh = new Set(summaryOfSteps(untold).flatMap((change) => (isLoss(change) ? change.path : [])));
  const losses = fresh.size > 0 ? summaryOfSteps(record.steps).filter((it) => isLoss(it) && fresh.has(it.path)) : [];
  const exposed = untold.flatMap(({ changes }) => changes.flatMap(({ path, isExposed }) => (isExposed ? path : [])));
  if (losses.length === 0 && exposed.length === 0) return [];
  writeRecords(writer, [{ ...record, steps: record.steps.map((step) => ({ ...step, isTold: true })) }]);
  return [
    ...(losses.length > 0 ? [lossWarning(losses)] : []),
    ...(exposed.length > 0 ? [exposureWarning(exposed)] : []),
  ];
}

export const EARLY_SECRET_WARNING =
  "The prompt holds a value that is now in a credential file. It was recorded before that, so the session's journal still has it. `mendcode purge --text -` takes it out.";

/** A model that has seen a marker in place of a value may write the marker back. `end` is the turn's last snapshot. */
export function markerWarning(
  { repository, past }: Workspace,
  running: RunningTurn,
  end: Snapshot,
): string | undefined {
  const { objects, local, root } = repository;
  const captured = unlessDamaged(() =>
    compareSnapshots(SnapshotView.of(objects, running.base), new SnapshotView(objects, end)),
  );
  const protectedChanges = protectedStepsOf(repository, running)
    .flatMap(markedChanges)
    .filter(({ mark }) => !isOthers(mark));
  const written = [
    ...(captured ?? []).map((change) => ({ ...change, store: objects })),
    ...protectedChanges.map((change) => ({ ...change, store: local.protectedObjects })),
  ];
  const gainedMarker = written.filter(({ path, from, to, store }) => {
    if (to?.type !== "file") return false;
    // The file on disk is quicker to read, and its size is known beforehand.
    const content = past
      ? store.find(to.id)?.content
      : unlessUserError(() => readContent(onDisk(root, path), false, MAX_WRITTEN_BYTES));
    const markers = countMarkers(content);
    return markers > 0 && markers > countMarkers(from && store.find(from.id)?.content);
  });
  if (gainedMarker.length === 0) return undefined;
  const paths = namePaths([...new Set(gainedMarker.map(({ path }) => path))]);
  return `This turn wrote a marker into ${paths}: ‹secret:N› only stands for a value that was redacted. Put the real value back.`;
}
