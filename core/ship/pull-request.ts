/** What a pull request's description tells: the turns behind a branch's commits, and the checks that they ran. */
import { defaultBranchName, findBranch } from "../../git/history/branch-changes";
import { type CommitSpan, mergeBase } from "../../git/history/committed-diff";
import { resolveCommit } from "../../git/history/revision";
import { readCommit } from "../../git/objects/commit";
import type { Repository } from "../../git/repository/repository";
import { UserError } from "../base/errors";
import type { Progress } from "../base/progress";
import { authorsOf, type Share } from "../blame/commit-authors";
import { commitMarks } from "../changes/committed";
import { workOf } from "../changes/own-work";
import { readIndex } from "../index/turn-index";
import { liveTurns, type TurnRecord } from "../model/state";
import { repairAndOpen } from "../record/open-session";
import { redactValue } from "../secrets/redact";
import { atTheGate } from "../secrets/rule-set";
import { unnumbered } from "../secrets/unnumbered";
import type { Journal } from "../store/journal";
import { knownSecrets } from "../store/known-secrets";
import { requireSession } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { type Check, checkOf } from "./checks";
import { type Story, storiesOf, subjectOf } from "./story";

/** The agents' tools that write files, such as `Edit`, `write_file` and `apply_patch`. */
const EDITING_TOOL = /^(?:\w*edit|write(?:_file)?|apply_patch|replace)$/i;

export interface Step {
  prompt: string;
  reply: string;
  /** `AGENT` or `AGENT (MODEL)`. */
  agent: string;
  files: string[];
}

export interface Description {
  title: string;
  /** The turns that changed files, oldest first. */
  steps: Step[];
  /** Each command's last run. It is stale if files changed after it. */
  checks: (Check & { isStale: boolean })[];
  /** The changed files that no turn touched, and how many added lines no turn wrote. */
  otherFiles: string[];
  unattributed: number;
  sessions: string[];
}

export interface PullRequestDraft {
  description: Description;
  /** As the user named it, or the default branch. */
  base: string;
  /** False if the branch has no commits beyond its base. The description is then of the session's turns. */
  hasCommits: boolean;
  unreadable: string[];
}

interface Part extends Story {
  session: string;
  /** Of the branch's. Empty for a turn that only ran checks. */
  files: string[];
}

function spanFrom(repository: Repository, base: string): CommitSpan | undefined {
  const tip = repository.refs.head().commit;
  if (!tip) return undefined;
  // A local branch may be behind the remote's, onto which this one was rebased.
  const ends = [resolveCommit(repository, base), resolveCommit(repository, `refs/remotes/origin/${base}`)];
  const known = [...ends, findBranch(repository, base)].filter((id) => id !== undefined);
  if (known.length === 0)
    throw new UserError("not_found", `Git knows no revision "${base}".`, "Name the branch to merge into with --base.");
  const forks = [...new Set(known)].flatMap((id) => mergeBase(repository, id, tip) ?? []).filter((id) => id !== tip);
  const [first, second] = forks;
  if (!first) return undefined;
  return { base: second && mergeBase(repository, first, second) === first ? second : first, tip };
}

function filesOf(journal: Journal, turn: TurnRecord): string[] {
  return [...new Set(workOf(journal.repository, turn).changes.map(({ path }) => path))];
}

/**
 * The turns whose lines the branch holds, with those of the same stretch of work whose lines were rewritten since, and
 * those that changed nothing, for the checks that they ran.
 */
function partsOfSession(journal: Journal, shares: readonly Share[], paths: ReadonlySet<string>): Part[] {
  const byTurn = Map.groupBy(shares, ({ author }) => author.turn);
  const credited = new Map(Array.from(byTurn, ([turn, own]) => [turn, own.flatMap(({ files }) => [...files])]));
  const [first, last] = [Math.min(...credited.keys()), Math.max(...credited.keys())];
  const startedOn = journal.turn(first)?.project.commit;
  const stretch = liveTurns(journal).filter(({ number, project }) => number >= first || project.commit === startedOn);
  const marks = commitMarks(journal.repository, [...stretch].reverse());
  const parts: Part[] = [];
  const add = (turn: TurnRecord, files: string[]) =>
    parts.push(...storiesOf(journal, turn).map((story) => ({ ...story, session: journal.id, files })));
  for (let number = last + 1; number < journal.state.nextNumber; number++) {
    const turn = journal.turn(number);
    if (!turn || turn.undone) continue;
    const files = filesOf(journal, turn);
    if (files.length > 0 && turn.kind !== "revert") break;
    add(
      turn,
      files.filter((path) => paths.has(path)),
    );
  }
  for (let number = last; number > 0; number--) {
    const turn = journal.turn(number);
    if (!turn || ((turn.undone || turn.merged) && !credited.has(number))) continue;
    if (number < first && turn.project.commit !== startedOn) break;
    const all = filesOf(journal, turn);
    const committed = marks.has(number) ? all.filter((path) => paths.has(path)) : [];
    const files = [...new Set([...committed, ...(credited.get(number) ?? [])])];
    if (files.length > 0 || (all.length === 0 && number > first)) add(turn, files);
  }
  return parts;
}

function checksOf(parts: readonly Part[]): Description["checks"] {
  const lastChange = parts.findLast(({ files }) => files.length > 0);
  const checks = new Map<string, Description["checks"][number]>();
  for (const { items, turn } of parts) {
    const lastEdit = items.findLastIndex(({ tool }) => EDITING_TOOL.test(tool?.name ?? ""));
    for (const [at, item] of items.entries()) {
      const check = checkOf(item);
      const isStale = turn.at < (lastChange?.turn.at ?? 0) || (turn === lastChange?.turn && at < lastEdit);
      if (check) checks.set(check.command, { ...check, isStale });
    }
  }
  return [...checks.values()];
}

function describe(
  all: readonly Part[],
  title: string | undefined,
  paths: readonly string[],
): Omit<Description, "unattributed"> {
  const parts = [...new Map(all.map((part) => [part.turn.turnId, part])).values()].sort(
    (a, b) => a.turn.at - b.turn.at,
  );
  const work = parts.filter(({ files, turn }) => files.length > 0 && turn.kind !== "revert");
  const touched = new Set(parts.flatMap(({ files }) => files));
  return {
    title: title ?? subjectOf(work),
    steps: work.map(({ prompt, reply, files, turn: { agent, model } }) => ({
      prompt,
      reply,
      agent: model ? `${agent} (${model})` : agent,
      files,
    })),
    checks: checksOf(parts),
    otherFiles: paths.filter((path) => !touched.has(path)),
    sessions: [...new Set(work.map(({ session }) => session))],
  };
}

function describeBranch(
  repository: Repository,
  span: CommitSpan,
  progress?: Progress,
): Pick<PullRequestDraft, "description" | "unreadable"> {
  const { shares, formatters, paths, unattributed, unreadable } = readIndex(repository, { progress }, (database) =>
    authorsOf(repository, database, span),
  );
  const changed = new Set(paths);
  const parts = [...Map.groupBy([...shares, ...formatters], ({ author }) => author.session)].flatMap(([id, own]) =>
    partsOfSession(requireSession(repository, id), own, changed),
  );
  // As on GitHub, a single commit names its pull request.
  const { parents, message } = readCommit(repository.objects, span.tip);
  const title = parents[0] === span.base || parts.length === 0 ? message.split("\n", 1)[0] : undefined;
  return { description: { ...describe(parts, title, paths), unattributed }, unreadable };
}

function describeSession(journal: Journal): Description {
  const parts = [...liveTurns(journal)].flatMap((turn) =>
    storiesOf(journal, turn).map((story) => ({ ...story, session: journal.id, files: filesOf(journal, story.turn) })),
  );
  return { ...describe(parts, undefined, []), unattributed: 0 };
}

/** The pull request would lack commits that its description tells of. `gh` itself refuses a branch that was never pushed. */
export function requirePushed(repository: Repository): void {
  const { branch, commit } = repository.refs.head();
  const remote = repository.config.get(`branch.${branch}.remote`) ?? "origin";
  const pushed = resolveCommit(repository, `refs/remotes/${remote}/${branch}`);
  if (pushed && commit && mergeBase(repository, pushed, commit) !== commit)
    throw new UserError("conflict", `${branch} has commits that are not pushed.`, "Run `git push`, then this again.");
}

export function draftPullRequest(
  workspace: Workspace,
  options: { base?: string; session?: string; progress?: Progress },
): PullRequestDraft {
  const { repository } = workspace;
  const base = options.base ?? defaultBranchName(repository);
  if (base === undefined)
    throw new UserError("not_found", "It is not known which branch this one would merge into.", "Name it with --base.");
  const span = spanFrom(repository, base);
  const { description, unreadable } = span
    ? describeBranch(repository, span, options.progress)
    : { description: describeSession(repairAndOpen(workspace, options.session)), unreadable: [] };
  const mask = atTheGate(unnumbered(knownSecrets(repository)));
  return {
    description: redactValue(description, mask) as Description,
    base,
    hasCommits: span !== undefined,
    unreadable,
  };
}
