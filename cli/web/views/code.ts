/** The views that start from the code: a file with its prompts, a file through the turns, and a commit. */
import { UserError } from "../../../core/base/errors";
import type { Author } from "../../../core/blame/edits";
import { queryBlame } from "../../../core/query/blame";
import { type CommitJson, describeCommit, patchesOfSpan, recentCommits } from "../../../core/query/commits";
import { type FileTurns, fileAround, turnsOfFile, writtenPaths } from "../../../core/query/file-history";
import { showableIn } from "../../../core/query/showable";
import { requireSpan, type WhyJson, whyCommit } from "../../../core/query/why";
import type { Workspace } from "../../../core/store/workspace";
import { isBinary } from "../../../git/base/text";
import { hunkText, linesIn } from "../../../git/diff/hunks";
import { worktreePaths } from "../../shared/paths";
import { type Diff, linesAsSource, sourcesOf } from "../diff-shelf";
import type { Params } from "../params";
import type { Site } from "../site";

const LISTED_COMMITS = 30;
const LISTED_FILES = 200;
const NOTHING = Buffer.alloc(0);

export async function codeView(
  site: Site,
  params: Params,
): Promise<{ files: { path: string }[]; commits: CommitJson[] }> {
  const { repository } = await site.worktreeIn(params);
  return {
    files: writtenPaths(repository)
      .slice(0, LISTED_FILES)
      .map((path) => ({ path })),
    commits: recentCommits(repository, LISTED_COMMITS),
  };
}

function showablePath(workspace: Workspace, params: Params): string {
  const [path = ""] = worktreePaths(workspace, [params.text("path")]);
  if (path === "" || showableIn(workspace)(path)) return path;
  throw new UserError(
    "invalid_input",
    `${path} is ignored, excluded or a credential file, so this page does not show it.`,
    "Open it in your editor.",
  );
}

export interface BlameView {
  /** The whole file, as unchanged lines. */
  diff: Diff;
  /** Where the author changes, by line number. No turn wrote the lines of a run without one. */
  runs: { line: number; author?: Author }[];
}

export async function blameView(site: Site, params: Params): Promise<BlameView> {
  const workspace = await site.worktreeIn(params);
  const path = showablePath(workspace, params);
  const { lines } = queryBlame(workspace.repository, path);
  const texts = lines.map(({ text }) => ` ${text}`);
  const starts = lines.filter(({ author }, at) => at === 0 || author?.turnId !== lines[at - 1]?.author?.turnId);
  return {
    diff: site.shelf.put(workspace, [path, texts], [linesAsSource(path, texts)]),
    runs: starts.map(({ line, author }) => ({ line, author })),
  };
}

export async function fileTurnsView(site: Site, params: Params): Promise<FileTurns> {
  const { workspace, journal } = await site.sessionIn(params);
  return turnsOfFile(journal, showablePath(workspace, params));
}

/** What one turn did to a file. With `whole`, among all the file's other lines. */
export async function fileAtTurnView(site: Site, params: Params): Promise<Diff> {
  const { workspace, journal } = await site.sessionIn(params);
  const path = showablePath(workspace, params);
  const { before, after } = fileAround(journal, params.text("turn"), path);
  const sides = [before ?? NOTHING, after ?? NOTHING] as const;
  const context = params.optional("whole") ? Number.POSITIVE_INFINITY : undefined;
  const isText = !sides.some((side) => isBinary(side));
  const lines = isText ? [...linesIn(hunkText(...sides, undefined, { context }))] : [];
  const notes = [!before && "added", !after && "deleted", !isText && "binary"].flatMap((note) => note || []);
  return site.shelf.put(workspace, [path, lines], [linesAsSource(path, lines, notes)]);
}

export interface CommitView extends CommitJson, WhyJson {
  diff: Diff;
}

export async function commitView(site: Site, params: Params): Promise<CommitView> {
  const workspace = await site.worktreeIn(params);
  const { repository } = workspace;
  const revision = params.text("revision");
  const span = requireSpan(repository, revision);
  return {
    ...describeCommit(repository, span.tip),
    ...whyCommit(repository, revision).json,
    diff: site.shelf.put(workspace, span, sourcesOf(patchesOfSpan(repository, span))),
  };
}
