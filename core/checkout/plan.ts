/** What a new checkout gets besides its recorded files: by the user's flags, the config and `.worktreeinclude`. */

import * as is from "../../git/base/schema";
import type { Copies } from "../../git/copy/copy";
import { SnapshotView } from "../../git/snapshot/view";
import { decodeText } from "../base/text";
import { readConfigFile } from "../config/load";
import { sha256 } from "../model/fingerprint";
import { locked } from "../record/lock";
import { RunningTurns } from "../record/running-turns";
import { LocalState } from "../store/local";
import type { Workspace } from "../store/workspace";

const INCLUDE_FILE = ".worktreeinclude";

export interface SetupQuestion {
  command: string;
  /** It would run on a fetched session's files, so an earlier approval does not count, and this one is not kept. */
  isForFetched: boolean;
}

export interface CheckoutRequest {
  noCopy?: boolean;
  /** Give credential files even to a fetched session. */
  credentials?: boolean;
  /** In place of `worktree.setup`. Empty for none. */
  setup?: string;
  approve(question: SetupQuestion): Promise<boolean>;
  warn(text: string): void;
  /** For the copying. */
  progress?(done: number, total: number): void;
  onCopied?(copies: Copies, choice: CopyChoice): void;
  onSetup?(command: string): void;
}

export interface CopyChoice {
  /** What there is to choose from: the paths that the source's snapshots leave out. */
  paths: string[];
  /** Absent if everything is copied. */
  list?: { patterns: string[]; name: string };
  withholdsCredentials: boolean;
}

export interface CheckoutPlan extends Pick<CheckoutRequest, "progress" | "onCopied" | "onSetup"> {
  /** The checkout that is copied from, and whose config counts. */
  source: Workspace;
  copy?: CopyChoice;
  setup?: string;
  /** The configured command, if it may not run. */
  unapproved?: string;
}

/** The hash of the project's set-up command that the user approved last. */
const approved = new LocalState("approved", is.string());

function includeFileOf({ repository }: Workspace): CopyChoice["list"] {
  const file = `${repository.root}/${INCLUDE_FILE}`;
  const content = readConfigFile(file);
  return content && { patterns: decodeText(content, file).split("\n"), name: INCLUDE_FILE };
}

function listOf(source: Workspace): CopyChoice["list"] {
  const { copy } = source.config.worktree;
  if (Array.isArray(copy)) return { patterns: copy, name: "worktree.copy" };
  return copy === undefined ? includeFileOf(source) : undefined;
}

/** Why a snapshot leaves out a path that is worth copying. */
const COPIED_REASONS = new Set(["ignored", "credentials", "excluded", "too_large"]);

/** Looks at the files even where snapshots are off. Undefined if that fails, which is no reason to make no checkout. */
function uncapturedIn(source: Workspace, { warn }: CheckoutRequest): string[] | undefined {
  const { config, repository } = source;
  return locked({ ...source, config: { ...config, snapshot: { ...config.snapshot, enabled: true } } }, (writer) => {
    const runningTurns = new RunningTurns(writer);
    const snapshot = runningTurns.snapshot();
    if (!snapshot) warn(`No ignored file is copied, because no snapshot can be taken. ${runningTurns.failure}`);
    const uncaptured = snapshot && [...new SnapshotView(repository.objects, snapshot).uncaptured];
    return uncaptured?.filter(([, reason]) => COPIED_REASONS.has(reason)).map(([path]) => path);
  });
}

async function mayRun(source: Workspace, request: CheckoutRequest, question: SetupQuestion): Promise<boolean> {
  if (question.isForFetched) return request.approve(question);
  const hash = sha256(question.command);
  const isUsersOwn = source.config.worktree.projectSetup === undefined;
  if (isUsersOwn || approved.read(source.repository, "setup") === hash) return true;
  if (!(await request.approve(question))) return false;
  locked(source, (writer) => approved.write(writer, "setup", hash));
  return true;
}

/** May ask the user, so call it without the lock, and before anything is made. */
export async function planCheckout(
  source: Workspace,
  request: CheckoutRequest,
  isFetched: boolean,
): Promise<CheckoutPlan> {
  const { noCopy, credentials, progress, onCopied, onSetup } = request;
  const { copy, setup, projectSetup } = source.config.worktree;
  if (source.problem) request.warn(`The last valid config is used. ${source.problem.message}`);
  const withholdsCredentials = isFetched && !credentials;
  const paths = noCopy || copy === false ? undefined : uncapturedIn(source, request);
  const plan: CheckoutPlan = {
    source,
    copy: paths && { list: listOf(source), paths, withholdsCredentials },
    progress,
    onCopied,
    onSetup,
  };
  const command = (request.setup ?? projectSetup ?? setup)?.trim();
  if (!command) return plan;
  const isAllowed =
    request.setup !== undefined || (await mayRun(source, request, { command, isForFetched: isFetched }));
  return isAllowed ? { ...plan, setup: command } : { ...plan, unapproved: command };
}
