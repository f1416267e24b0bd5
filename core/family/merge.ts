import { repositoryAt } from "../../git/discovery";
import { type MergeConflict, mergeSnapshots } from "../../git/merge/snapshots";
import { readCommit } from "../../git/objects/commit";
import { quotePath } from "../../git/quote-path";
import type { Plan } from "../../git/restore/plan";
import { afterWrites } from "../../git/snapshot/edit";
import { SnapshotView } from "../../git/snapshot/view";
import { nameUpToFive, UserError } from "../errors";
import { nameTurns } from "../history/find-turn";
import { type FileReport, type Move, moveFiles } from "../history/move-files";
import { openSession, writeSession } from "../history/open-session";
import type { Report } from "../history/report";
import { homeElsewhere, requireSession } from "../history/sessions";
import { joinMovements } from "../history/turn-changes";
import { type TurnRecord, titleOf } from "../model/state";
import { requireIdle } from "../record/abandoned";
import type { Checkout } from "../record/checkout";
import { conversationOf } from "../record/conversation";
import { beginTurn, endTurn } from "../record/turns";
import type { Journal } from "../store/journal";
import { currentSessionId } from "../store/local";
import { type Workspace, workspaceAt } from "../workspace";
import { digestOf } from "./digest";
import { areRelated, unmergedTurns } from "./family";
import { findMergeBase, findParties, type MergeNames, newestCommit } from "./merge-parties";
import { planSwitch } from "./switch";

export interface MergeOptions extends MergeNames {
  contextOnly?: boolean;
  markers?: boolean;
  dryRun?: boolean;
}

export interface Merge extends Report {
  source: string;
  /** The merge turn in the target. A merge of context alone makes none. */
  turn?: number;
  directory: string;
  conflicts: MergeConflict[];
  /** How many turns the digest covers. */
  digested: number;
}

const CONFLICT_NOTES: Record<MergeConflict["kind"], string> = {
  content: "has conflict markers",
  binary: "differs on both sides and cannot take markers, so it was left as it is",
  deleted: "was deleted on one side and changed on the other, so it was kept",
  renamed: "was given another name on each side, so both were kept",
  uncaptured: "is not captured here, so it was left as it is",
};

function nothingNew(source: Journal, target: Journal): UserError {
  return new UserError(
    "nothing_new",
    `Fork ${source.id} has no turn that ${target.id} does not have already.`,
    "`mendcode tree` shows which forks have unmerged turns.",
  );
}

function mergeContext(
  { workspace }: Checkout,
  source: Journal,
  target: Journal,
  turns: TurnRecord[],
  dryRun?: boolean,
): void {
  const purpose =
    "The user has merged a fork's conversation into this one. None of its changes to files were brought over.";
  const digest = digestOf(source, turns, purpose, workspace.config);
  if (!digest)
    throw new UserError(
      "invalid_input",
      "Digests are turned off, so there is nothing to merge.",
      "Raise handoffTokenCap in the config.",
    );
  if (dryRun) return;
  target.append({ type: "context_merged", at: workspace.host.now(), turns: turns.map(({ turnId }) => turnId), digest });
  target.commit();
}

/** Merges the fork's files into the snapshot `ours`, and refuses a conflict unless markers are wanted. */
function planFiles(
  { repository }: Workspace,
  ours: SnapshotView,
  base: string,
  source: Journal,
  target: Journal,
  markers?: boolean,
) {
  const { objects } = repository;
  const theirs = newestCommit(source) ?? base;
  if ([base, theirs].some((commit) => /^Mendcode-Snapshot: none$/m.test(readCommit(objects, commit).message))) {
    throw new UserError(
      "invalid_input",
      `Fork ${source.id} has no snapshot where its work begins or ends.`,
      "Merge its conversation with --context-only.",
    );
  }
  const labels = { ours: `session ${target.id}`, theirs: `fork ${source.id}` };
  const { changes, conflicts, skipped } = mergeSnapshots(
    objects,
    SnapshotView.of(objects, base),
    ours,
    SnapshotView.of(objects, theirs),
    labels,
  );
  if (conflicts.length > 0 && !markers) {
    const names = nameUpToFive(conflicts.map(({ path }) => quotePath(path)));
    throw new UserError(
      "conflict",
      `The fork and its target have both changed ${names}. Nothing was changed.`,
      "--markers merges anyway and marks the conflicts for you to settle; --context-only brings just the conversation.",
    );
  }
  const notes = conflicts.map(({ path, kind }) => `${quotePath(path)} ${CONFLICT_NOTES[kind]}.`);
  return { theirs, conflicts, movement: { ...joinMovements([]), changes, skipped, notes } };
}

function currentFiles(checkout: Checkout): SnapshotView {
  const snapshot = checkout.snapshot();
  if (snapshot) return new SnapshotView(checkout.workspace.repository.objects, snapshot);
  throw new UserError(
    "invalid_input",
    "Files cannot be merged, because no snapshot can be taken.",
    checkout.failure ?? "Remove `snapshot: false` from the config, or use --context-only.",
  );
}

function mergeFilesAndContext(
  checkout: Checkout,
  source: Journal,
  target: Journal,
  base: string,
  { markers, dryRun }: MergeOptions,
): FileReport & Pick<Merge, "conflicts"> {
  const { workspace } = checkout;
  const { repository, config } = workspace;
  const reason = `merge of ${source.id}`;
  const options = { onConflict: "refuse", dryRun } as const;
  const current = checkout.open(currentSessionId(repository) ?? "");
  const notes: string[] = [];
  // The checkout shows another session of the family, as it does after a fork in place: go back to the target first.
  const switching =
    current && current !== target && areRelated(current.head, target.head)
      ? planSwitch(checkout, target, {})
      : undefined;
  if (switching) {
    let ours = currentFiles(checkout);
    const check = ({ writes }: Plan) => {
      ours = afterWrites(repository.objects, ours, writes);
    };
    moveFiles(checkout, { ...switching, check }, { dryRun: true });
    const trial = planFiles(workspace, ours, base, source, target, markers);
    const movement = joinMovements([switching.movement, trial.movement]);
    const preview = moveFiles(checkout, { ...switching, movement }, { dryRun: true });
    if (dryRun) return { ...preview, conflicts: trial.conflicts };
    moveFiles(checkout, switching, {});
    notes.push(`Session ${target.id} is now the current one here.`);
  }
  const { theirs, conflicts, movement } = planFiles(workspace, currentFiles(checkout), base, source, target, markers);
  const { files, context } = unmergedTurns(source, target);
  const purpose =
    "The user has merged a fork into this conversation. Its changes are now in the files, which you may need to read again.";
  const digest = digestOf(source, context, purpose, config);
  const prompt = `Merge ${nameTurns(files.map(({ number }) => number))} of ${source.id}: ${titleOf(source.head)}`;
  const move: Move = {
    movement,
    reason,
    since: "the last snapshot",
    journal: target,
    prepare: ({ writes }) => {
      const call = { id: "merge", paths: writes.map(({ path }) => path) };
      beginTurn(checkout, target, {
        kind: "merge",
        prompt,
        agent: "mendcode",
        activity: { watch: "calls", open: [call] },
      });
    },
    record: () => {
      const conversation = conversationOf([
        { itemId: `merge-${target.head.nextNumber - 1}`, kind: "notice", text: prompt, status: "completed" },
      ]);
      const merged = { session: source.id, turns: files.map(({ turnId }) => turnId) };
      endTurn(checkout, target, { outcome: "completed", conversation, merge: { commit: theirs, merged, digest } });
    },
  };
  const report = moveFiles(checkout, move, options);
  return { ...report, notes: [...report.notes, ...notes], conflicts };
}

/** Brings a fork's own turns into another session of its family: the files, and a digest for the next prompt. */
export async function merge(here: Workspace, options: MergeOptions): Promise<Merge> {
  const named = findParties(here.repository, options);
  const atHome = async (id: string) => {
    const directory = homeElsewhere(here.repository, id);
    const location = directory === undefined ? undefined : repositoryAt(directory);
    return location ? workspaceAt(here.host, location) : here;
  };
  // Each is opened where it lives, which closes a turn whose agent is gone.
  const workspace = await atHome(named.target.id);
  const seen = {
    source: openSession(await atHome(named.source.id), named.source.id),
    target: openSession(workspace, named.target.id),
  };
  const base = options.contextOnly ? undefined : await findMergeBase(workspace.repository, seen.source, seen.target);

  return writeSession(workspace, seen.target.id, (target, checkout) => {
    const source = checkout.open(seen.source.id) ?? requireSession(workspace.repository, seen.source.id);
    requireIdle(checkout, source);
    // A digest can wait while its target is at work.
    if (!options.contextOnly) requireIdle(checkout, target);
    if (
      !options.contextOnly &&
      (source.head.tip !== seen.source.head.tip || target.head.tip !== seen.target.head.tip)
    ) {
      throw new UserError(
        "busy",
        "One of the sessions changed while the merge was being prepared.",
        "Run the command again.",
      );
    }
    const { files, context } = unmergedTurns(source, target);
    const turns = options.contextOnly ? context : files;
    if (turns.length === 0) throw nothingNew(source, target);
    const result = {
      session: target.id,
      source: source.id,
      directory: workspace.repository.root,
      turns,
      prompt: turns[0]?.preview ?? "",
      digested: context.length,
    };
    if (options.contextOnly) {
      mergeContext(checkout, source, target, turns, options.dryRun);
      return {
        ...result,
        canRedo: target.head.redo.length > 0,
        conflicts: [],
        files: { restored: [], removed: [], skipped: [] },
        patches: [],
        notes: [],
      };
    }
    if (!base || base === newestCommit(source)) throw nothingNew(source, target);
    const turn = options.dryRun ? undefined : target.head.nextNumber;
    return {
      ...mergeFilesAndContext(checkout, source, target, base, options),
      ...result,
      turn,
      canRedo: target.head.redo.length > 0,
    };
  });
}
