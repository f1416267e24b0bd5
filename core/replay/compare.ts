import { type FilePatch, patchOf } from "../../git/diff/patch";
import type { ObjectStore } from "../../git/objects/store";
import { Repository } from "../../git/repository/repository";
import { SnapshotView } from "../../git/snapshot/view";
import { UserError } from "../base/errors";
import { changesBetween, patchesBetween, type Totals, totalsOf } from "../changes/diff";
import { appliedCommit } from "../changes/turn-changes";
import { titleOf } from "../model/state";
import { addUsage, NO_USAGE } from "../model/transcript";
import { isAbandoned } from "../query/activity";
import { openSession } from "../record/open-session";
import { isSetupChange } from "../setup/setup-changes";
import { type Effort, effortOf, familyOf, ownTurns, parentIn } from "../store/family";
import { allTurns } from "../store/find-turn";
import type { Journal } from "../store/journal";
import { currentSessionId } from "../store/local";
import { locationElsewhere } from "../store/sessions";
import { readTranscript } from "../store/turn-commit";
import type { Workspace } from "../store/workspace";
import { ScratchCheckout } from "./scratch";
import { Shell, scratchVariables } from "./shell";

export interface Contender extends Totals, Effort {
  session: string;
  title: string;
  /** `running`, `empty`, or how its newest turn ended. */
  state: string;
  turns: number;
  lastAnswer: string;
  check?: { exitCode: number; directory?: string; output: string };
}

/**
 * By default the current session's forks, or else its siblings. A lone fork is set beside its parent.
 * A read-only fork is no attempt at the work, so it is compared only when named with another.
 */
export function findContenders(workspace: Workspace, names: readonly string[], current: string | undefined): Journal[] {
  const named = [
    ...new Map(names.map((name) => openSession(workspace, name)).map((journal) => [journal.id, journal])).values(),
  ];
  if (named.length > 1) return named;
  const journal = named[0] ?? openSession(workspace, current);
  const family = familyOf(workspace.repository, journal);
  const forksOf = (id: string | undefined) =>
    family.filter(({ state }) => id !== undefined && state.parent?.session === id && !state.readOnly);
  const isParent = forksOf(journal.id).length > 0 && !(named[0] && journal.state.parent);
  const forks = forksOf(isParent ? journal.id : journal.state.parent?.session);
  const parent = isParent ? journal : parentIn(family, journal);
  const contenders = forks.length === 1 && parent ? [parent, ...forks] : forks;
  if (contenders.length > 1) return contenders;
  throw new UserError(
    "not_found",
    `Session ${journal.id} has no fork or sibling to compare.`,
    "Make one with `mendcode fork`, or name the sessions.",
  );
}

/** The commit that holds a session's files, as far as its newest live turn is still applied. */
function newestFiles(journal: Journal): string | undefined {
  const last = journal.turn(journal.state.last);
  return last && appliedCommit(journal.repository.objects, last);
}

/** What a merge would bring, which the set-up of agents is no part of. */
function workBetween(objects: ObjectStore, from: string, to: string): FilePatch[] {
  const work = changesBetween(objects, from, to).filter((change) => !isSetupChange(objects, change));
  return work.map((change) => patchOf(change, ({ id }) => objects.read(id, "blob")));
}

/** A fork is measured from its branch point, and its parent from the earliest one among the forks beside it. */
export function describeContender(journal: Journal, others: readonly Journal[]): Contender {
  const { objects } = journal.repository;
  const { state } = journal;
  const cuts = others.flatMap(({ state: other }) =>
    other.parent?.session === journal.id ? [other.parent.atTurn] : [],
  );
  const after = Math.max(state.parent?.atTurn ?? 0, cuts.length > 0 ? Math.min(...cuts) : 0);
  const turns = ownTurns(journal).filter(({ number }) => number > after);
  const spent = allTurns(journal).filter(({ number }) => number > after);
  const { input, output, cacheRead, cacheWrite } = spent.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);
  const last = turns.at(-1);
  const measured = turns.filter(({ spans }) => spans[0].hasSnapshot);
  const from =
    (cuts.length === 0 && measured.length === turns.length ? state.branchPoint : undefined) ??
    measured[0]?.spans[0].base;
  const to = newestFiles(journal);
  const answer = (turn: (typeof turns)[number]) =>
    readTranscript(objects, turn).items.findLast(({ kind }) => kind === "agent_message")?.text;
  return {
    session: journal.id,
    title: titleOf(state),
    state: state.running ? (isAbandoned(journal) ? "interrupted" : "running") : (last?.outcome ?? "empty"),
    turns: turns.length,
    ...totalsOf(from && to && measured.length > 0 ? workBetween(objects, from, to) : []),
    ...effortOf(journal, spent),
    tokens: input + output + cacheRead + cacheWrite,
    lastAnswer: turns.toReversed().values().map(answer).find(Boolean) ?? "",
  };
}

function filesOf(journal: Journal): string {
  const commit = newestFiles(journal) ?? journal.state.tip;
  if (commit && journal.turn(journal.state.last)?.spans[0].hasSnapshot !== false) return commit;
  throw new UserError(
    "invalid_input",
    `The newest turn of session ${journal.id} has no snapshot.`,
    "Compare sessions whose files were recorded.",
  );
}

export function patchesBetweenSessions(from: Journal, to: Journal): FilePatch[] {
  return patchesBetween(from.repository.objects, filesOf(from), filesOf(to));
}

/** The worktree that shows this session's files now, if any does. */
function liveDirectory({ repository, host }: Workspace, id: string): string | undefined {
  const location = locationElsewhere(repository, id) ?? repository.location;
  return currentSessionId(new Repository(location, host.env)) === id ? location.root : undefined;
}

/** Runs a shell command on a session's files: in its worktree, with its dependencies, or else in a scratch copy. */
export async function runCheck(
  workspace: Workspace,
  journal: Journal,
  command: string,
): Promise<NonNullable<Contender["check"]>> {
  const directory = liveDirectory(workspace, journal.id);
  const env = { MENDCODE_SESSION: journal.id };
  await using shell = new Shell(workspace.host.env);
  using scratch = directory ? undefined : new ScratchCheckout(workspace.repository);
  scratch?.show(SnapshotView.of(workspace.repository.objects, filesOf(journal)));
  const cwd = scratch?.root ?? directory ?? "";
  const { exitCode, output } = await shell.run(command, {
    cwd,
    env: { ...(scratch && scratchVariables(cwd)), ...env },
  });
  return { exitCode, directory, output };
}
