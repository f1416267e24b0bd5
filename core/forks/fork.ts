import { FORMAT } from "../../git/base/stored-json";
import { unlessUserError } from "../base/errors";
import { preview } from "../base/text";
import { joinChangeSets } from "../changes/turn-changes";
import type { NewCheckout } from "../checkout/prepare-worktree";
import { type FileReport, type MoveOptions, moveFiles } from "../history/move-files";
import { liveTurns } from "../model/state";
import { closeAbandonedTurns, requireIdle } from "../record/abandoned";
import { baseCommit } from "../record/base-commit";
import { writeSession } from "../record/open-session";
import type { RunningTurns } from "../record/running-turns";
import { withoutSecrets } from "../secrets/unnumbered";
import { ancestorsOf, familyRoot, forkTitle } from "../store/family";
import { isFetched, markFetched } from "../store/fetched-sessions";
import { mismatchOf, noteFilesStayed, writeMismatch } from "../store/held-turns";
import { Journal } from "../store/journal";
import { knownSecrets } from "../store/known-secrets";
import { adoptSession, currentSessionId } from "../store/local";
import { revive } from "../store/revived-turns";
import { SecretNumbers } from "../store/secret-numbers";
import { findSessionId, requireAtHome, requireSession } from "../store/sessions";
import { showsLatest } from "../store/shown";
import { shortId, type Workspace } from "../store/workspace";
import { heldTurns } from "./applied-turns";
import { type ForkPoint, type ForkPointOptions, forkPointOf } from "./fork-point";
import { forkIntoWorktree, previewWorktree, type WorktreeOptions } from "./new-worktree";
import { changesBetweenSessions, shownBeside } from "./switch";

export interface ForkOptions extends MoveOptions, ForkPointOptions, WorktreeOptions {
  session?: string;
  keepFiles?: boolean;
  title?: string;
  /** For side questions: its agent may not write. */
  readOnly?: boolean;
  isHandoff?: boolean;
  /** For a caller that has to know the fork's id beforehand. */
  id?: string;
  /** The id of the fan-out that it belongs to. */
  fanout?: string;
}

export interface Fork extends FileReport {
  session: string;
  parent: string;
  /** The newest turn that the fork inherits, or 0. */
  atTurn: number;
  /** The inherited turns that are undone in the parent, and live in the fork. */
  revived: number[];
  directory: string;
  /** Only for a fork in a new worktree. */
  checkout?: NewCheckout;
}

/** Stages the fork's journal: a new root that says what it inherits. */
function startFork(
  workspace: Workspace,
  parent: Journal,
  { atTurn, tip, line, kept: keptByParent }: ForkPoint,
  { id, title, worktree, readOnly, isHandoff, keepFiles, fanout }: ForkOptions,
  shown: Journal,
): Journal {
  const { repository, host } = workspace;
  const journal = new Journal(repository, id ?? shortId(host));
  journal.shareRecordsWith(parent);
  const turns = line.map((turn) => (turn.undone ? revive(turn, journal.id) : turn));
  const named = title === undefined ? forkTitle(parent.state) : withoutSecrets(title, knownSecrets(parent.repository));
  const at = host.now();
  const header = {
    format: FORMAT,
    id: journal.id,
    title: preview(named),
    parent: { session: parent.id, atTurn, above: ancestorsOf(parent.state), fanout },
    readOnly,
    isHandoff,
    secrets: parent.state.secrets,
  };
  journal.append({ type: "session_started", at, ...header });
  const inherited = new Set(turns.map(({ turnId }) => turnId));
  // What the parent had kept by then is among the files that the fork starts with.
  const onDisk = keepFiles && !worktree ? heldTurns(shown) : keptByParent;
  const kept = onDisk.map(({ turnId }) => turnId).filter((turnId) => !inherited.has(turnId));
  journal.append({ type: "history_inherited", at, tip, turns, keptTurns: kept.length > 0 ? kept : undefined });
  return journal;
}

/**
 * With no turn named, a new worktree starts from this one as it is, if it shows the parent. Returns the commit that
 * holds its files. Nothing is added to the parent's history.
 */
function checkoutAsItIs(runningTurns: RunningTurns, parent: Journal, options: ForkOptions): string | undefined {
  const { repository, state, id } = parent;
  if (!options.worktree || options.turn !== undefined || options.before) return undefined;
  const isShown =
    currentSessionId(repository) === id && showsLatest(repository, state) && !mismatchOf(repository, state);
  const snapshot = isShown ? runningTurns.snapshot() : undefined;
  return snapshot && baseCommit(runningTurns.workspace, parent, state.tip, snapshot);
}

/** Whether the files here are without a turn that the fork revives. If they stay so, that is no edit of the user's. */
function lacksRevivedTurns(shown: Journal, { line }: ForkPoint): boolean {
  const revived = new Set(line.filter(({ undone }) => undone).map(({ turnId }) => turnId));
  return revived.size > 0 && !revived.isSubsetOf(new Set(heldTurns(shown).map(({ turnId }) => turnId)));
}

/** Most of a long session's fork is the reading of its records, which needs no lock. Any error will come again. */
function readRecordsAhead({ repository }: Workspace, name: string | undefined): Journal | undefined {
  return unlessUserError(() => {
    const journal = requireSession(repository, findSessionId(repository, name));
    journal.shareRecordsWith(journal);
    Array.from(liveTurns(journal));
    return journal;
  });
}

/** Starts a session that shares its parent's commits up to a turn. The parent itself does not change. */
export function fork(workspace: Workspace, options: ForkOptions): Fork {
  const { repository } = workspace;
  const readAhead = readRecordsAhead(workspace, options.session);
  return writeSession(workspace, options.session, (parent, runningTurns, writer) => {
    parent.shareRecordsWith(readAhead ?? parent);
    // A side question moves no files, so it can be asked while the parent is at work.
    if (options.worktree || (options.readOnly && options.keepFiles)) closeAbandonedTurns(runningTurns);
    else requireIdle(runningTurns, parent, "A fork with --worktree need not wait.");
    const shown = shownBeside(runningTurns, parent) ?? parent;
    const edits = options.edits ?? checkoutAsItIs(runningTurns, parent, options);
    const point = forkPointOf(parent, { ...options, edits });
    const isAtTip = point.atTurn === parent.state.last && !point.turn?.undone;
    const movesNothing = !options.worktree && shown === parent && isAtTip;
    const isParentBehind = !showsLatest(repository, shown.state);
    // As in a clone that has only fetched the parent. What the files lack now is no edit, but what changes later is.
    if (movesNothing && isParentBehind) point.tip = baseCommit(writer, parent, point.tip, runningTurns.snapshot());
    const journal = startFork(workspace, parent, point, options, shown);
    const result = {
      session: journal.id,
      parent: parent.id,
      atTurn: point.atTurn,
      revived: point.line.filter(({ undone }) => undone).map(({ number }) => number),
    };
    const inheritLocalState = () => {
      SecretNumbers.inherit(repository, parent.id, journal.id);
      if (isFetched(parent)) markFetched(writer, journal.id);
    };
    if (options.worktree) {
      const staged = { parent, journal, point, inheritLocalState };
      if (options.dryRun) return { ...result, ...previewWorktree(writer, staged, options) };
      const made = forkIntoWorktree(writer, staged, options);
      return { ...result, directory: made.checkout.directory, ...made };
    }
    if (!options.keepFiles) {
      requireAtHome(repository, parent.id);
      requireIdle(runningTurns, shown, "A fork with --worktree need not wait.");
    }
    const filesStay = options.keepFiles || (movesNothing && mismatchOf(repository, parent.state) !== undefined);
    const { changeSet, turns } = filesStay
      ? { changeSet: joinChangeSets([]), turns: [] }
      : changesBetweenSessions(shown, journal, options);
    const lacksRevived = filesStay && lacksRevivedTurns(shown, point);
    const isBehind = (isParentBehind && !movesNothing) || lacksRevived ? true : undefined;
    const mayLackTurns = shown !== parent || lacksRevived || mismatchOf(repository, parent.state) !== undefined;
    const record = () => {
      inheritLocalState();
      adoptSession(writer, journal.id, { family: familyRoot(journal.state), isBehind });
      if (!filesStay) writeMismatch(writer, journal.state, undefined);
      else if (mayLackTurns) noteFilesStayed(writer, shown, journal);
    };
    const reason = `fork at turn ${point.atTurn}`;
    return {
      ...result,
      directory: repository.root,
      ...moveFiles(runningTurns, { changeSet, reason, turns, journal, record }, options),
    };
  });
}
