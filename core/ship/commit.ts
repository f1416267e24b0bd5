/** Makes ordinary commits on the current branch from turns' own changes. No lock is held, since hooks may run long. */
import { lstatIfPresent } from "../../git/base/disk";
import { catchUpIndex } from "../../git/commit/catch-up-index";
import { type CommitSettings, makeCommits } from "../../git/commit/make-commits";
import { type FilePatch, patchesOf } from "../../git/diff/patch";
import { stoppedCommand } from "../../git/history/checkouts";
import type { CommitSpan } from "../../git/history/committed-diff";
import { readCommit } from "../../git/objects/commit";
import type { Repository } from "../../git/repository/repository";
import { sameEntry } from "../../git/snapshot/view";
import { namePaths, UserError, userErrorOrThrow } from "../base/errors";
import type { FileAgainstHead } from "../changes/file-against-head";
import { patchesOfSpan } from "../query/commits";
import { repairAndOpen } from "../record/open-session";
import { requireShown } from "../store/shown";
import type { Workspace } from "../store/workspace";
import { draftMessage, withTrailers } from "./commit-message";
import { type Choice, type CommitPlan, planCommits } from "./plan-commits";
import { storiesOf } from "./story";

export interface CommitOptions extends Choice, CommitSettings {
  session?: string;
  message?: string;
  trailer?: boolean;
  dryRun?: boolean;
}

export interface MadeCommit {
  /** Null in a dry run. */
  commit: string | null;
  turns: number[];
  message: string;
  patches: FilePatch[];
}

export interface Committed {
  session: string;
  commits: MadeCommit[];
  notes: string[];
}

function requireReady(repository: Repository): void {
  const { isPrivate, gitDir } = repository.location;
  if (isPrivate) throw new UserError("unsupported", "This folder is no git repository.", "Run `git init` first.");
  const stopped = stoppedCommand(repository);
  if (stopped)
    throw new UserError("busy", `A ${stopped} is under way.`, `Finish it, or run \`git ${stopped} --abort\`.`);
  if (lstatIfPresent(`${gitDir}/index.lock`))
    throw new UserError(
      "busy",
      "Git is writing its index.",
      `Wait for it. If no git runs, remove ${gitDir}/index.lock.`,
    );
}

/** The blobs that a file went through on its way from HEAD, for as long as only the committed turns changed it. */
function statesPassed({ head, steps }: FileAgainstHead, turns: ReadonlySet<number>): (string | undefined)[] {
  const states = [head.version?.id];
  for (const { turn, from, to } of steps) if (turns.has(turn) && from?.id === states.at(-1)) states.push(to?.id);
  return states;
}

/** The commits stand by now, so a failure here is only a note. */
function updateIndex(repository: Repository, { files, commits }: CommitPlan, span: CommitSpan): string[] {
  const turns = new Set(commits.flatMap((commit) => commit.turns));
  try {
    catchUpIndex(repository, span, new Set(files.flatMap((file) => statesPassed(file, turns))));
    return [];
  } catch (error) {
    return [`The index still has the files from before, so run \`git reset\`. ${userErrorOrThrow(error).message}`];
  }
}

/** `altered` are the paths that a hook has changed in the commits. */
function notesOnRest({ files }: CommitPlan, altered: readonly string[]): string[] {
  const withOthers = files.filter(({ planned, onDisk }) => !sameEntry(planned.version, onDisk.version));
  const paths = withOthers.map(({ onDisk }) => onDisk.path);
  const [staying, swept] = [paths.filter((it) => !altered.includes(it)), paths.filter((it) => altered.includes(it))];
  return [
    altered.length > 0 && `A hook changed or added ${namePaths(altered)} in the commit.`,
    swept.length > 0 && `So the other changes to ${namePaths(swept)} may be in it too. Check \`git show\`.`,
    staying.length > 0 && `Other changes to ${namePaths(staying)} stay uncommitted.`,
  ].filter((note) => note !== false);
}

export async function commitTurns(workspace: Workspace, options: CommitOptions): Promise<Committed> {
  const { repository } = workspace;
  const journal = repairAndOpen(workspace, options.session);
  const { id: session } = journal;
  requireReady(repository);
  requireShown(repository, journal.state);
  const plan = planCommits(journal, options);
  const { versions, head } = plan.standings;
  const drafts = plan.commits.map(({ turns, changes }) => {
    const stories = turns.flatMap((number) => journal.turn(number) ?? []).flatMap((turn) => storiesOf(journal, turn));
    const message = options.message ?? draftMessage(stories);
    return { turns, changes, message: options.trailer ? withTrailers(message, stories) : message };
  });
  if (options.dryRun) {
    const commits = drafts.map(({ turns, changes, message }) => {
      return { commit: null, turns, message, patches: [...patchesOf(changes, (entry) => versions.contentOf(entry))] };
    });
    return { session, commits, notes: [...plan.notes, ...notesOnRest(plan, [])] };
  }

  const requests = drafts.map(({ changes, message }) => ({
    message,
    files: new Map(changes.map(({ path, to }) => [path, head.store(path, to)])),
  }));
  repository.projectObjects.flush();
  const { ids, altered } = await makeCommits(repository, head.commit, requests, options);
  const onIndex = updateIndex(repository, plan, { base: head.commit, tip: ids.at(-1) ?? "" });
  const commits = ids.map((commit, at) => {
    const { message, parents } = readCommit(repository.objects, commit);
    // What the commit really holds, which a hook may have had a hand in.
    const patches = patchesOfSpan(repository, { base: parents[0], tip: commit });
    return { commit, turns: drafts[at]?.turns ?? [], message, patches };
  });
  return { session, commits, notes: [...plan.notes, ...notesOnRest(plan, altered), ...onIndex] };
}
