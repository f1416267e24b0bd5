import type { Location } from "../../git/base/location";
import { Repository } from "../../git/repository/repository";
import { SnapshotView } from "../../git/snapshot/view";
import { type Run, Shell } from "../base/shell";
import { type CheckoutRequest, planCheckout } from "../checkout/plan";
import { looseEdits } from "../forks/loose-edits";
import type { CheckResult } from "../query/compare";
import { contendersAround, filesOf } from "../query/compare";
import { repairAndOpen } from "../record/open-session";
import { isFetched } from "../store/fetched-sessions";
import { checkoutVariables, forkVariables, freePort } from "../store/fork-variables";
import type { Journal } from "../store/journal";
import { currentSessionId } from "../store/local";
import { locationElsewhere } from "../store/sessions";
import { type Workspace, workspaceAt } from "../store/workspace";
import { Checker } from "./checker";

/** The named sessions, or with fewer than two names, those around the named or the current session. */
export function findContenders(workspace: Workspace, names: readonly string[], current: string | undefined): Journal[] {
  const journals = names.map((name) => repairAndOpen(workspace, name));
  const named = [...new Map(journals.map((journal) => [journal.id, journal])).values()];
  if (named.length > 1) return named;
  return contendersAround(named[0] ?? repairAndOpen(workspace, current), named.length === 1);
}

/** The worktree that shows this session's files now, if any does. */
function liveWorktree({ repository, host }: Workspace, id: string): Location | undefined {
  const location = locationElsewhere(repository, id) ?? repository.location;
  return currentSessionId(new Repository(location, host.env)) === id ? location : undefined;
}

function failedSetup({ exitCode, output }: Run, directory?: string): CheckResult {
  return { exitCode, directory, output, inSetup: true };
}

/** A worktree was set up when it was made, so only a command that the user has just given runs, and never in their own. */
async function checkInWorktree(
  worktree: Workspace,
  id: string,
  command: string,
  request: CheckoutRequest,
): Promise<CheckResult> {
  const { root: directory, location } = worktree.repository;
  await using shell = new Shell(worktree.host.env);
  const variables = forkVariables(location, worktree.host.env);
  if (variables && request.setup) {
    request.onSetup?.(request.setup);
    const setup = await shell.run(request.setup, { cwd: directory, env: variables, keepsChildren: true });
    if (setup.exitCode) return failedSetup(setup, directory);
  }
  const env = {
    ...(variables ?? checkoutVariables({ project: directory, root: directory, port: freePort(location, id) }, {})),
    MENDCODE_SESSION: id,
  };
  const { exitCode, output } = await shell.run(command, { cwd: directory, env });
  return { exitCode, directory, output };
}

async function checkInScratch(
  source: Workspace,
  journal: Journal,
  command: string,
  request: CheckoutRequest,
): Promise<CheckResult> {
  const files = SnapshotView.of(source.repository.objects, filesOf(journal));
  const plan = await planCheckout(source, request, isFetched(journal));
  await using checker = new Checker(source, journal.id, { command, plan });
  const run = await checker.run(files, journal.state.last);
  if (run) return { exitCode: run.exitCode, output: run.output };
  if (!checker.setup) throw new Error("neither the set-up nor the check has run");
  return failedSetup(checker.setup);
}

/** Runs a shell command on a session's files: in its worktree, or else in a scratch checkout that is made like one. */
export async function runCheck(
  here: Workspace,
  journal: Journal,
  command: string,
  request: CheckoutRequest,
): Promise<CheckResult> {
  const location = liveWorktree(here, journal.id);
  if (!location) return checkInScratch(here, journal, command, request);
  const before = await looseEdits(here, journal.id);
  const result = await checkInWorktree(await workspaceAt(here.host, location), journal.id, command, request);
  const after = new Set(await looseEdits(here, journal.id)).difference(new Set(before));
  return {
    ...result,
    looseEdits: before.length > 0 ? before : undefined,
    leftChanged: after.size > 0 ? [...after] : undefined,
  };
}
