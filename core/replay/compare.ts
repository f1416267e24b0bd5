import { Repository } from "../../git/repository/repository";
import { SnapshotView } from "../../git/snapshot/view";
import type { Contender } from "../query/compare";
import { contendersAround, filesOf } from "../query/compare";
import { repairAndOpen } from "../record/open-session";
import type { Journal } from "../store/journal";
import { currentSessionId } from "../store/local";
import { locationElsewhere } from "../store/sessions";
import type { Workspace } from "../store/workspace";
import { ScratchCheckout } from "./scratch";
import { Shell, scratchVariables } from "./shell";

/** The named sessions, or with fewer than two names, those around the named or the current session. */
export function findContenders(workspace: Workspace, names: readonly string[], current: string | undefined): Journal[] {
  const journals = names.map((name) => repairAndOpen(workspace, name));
  const named = [...new Map(journals.map((journal) => [journal.id, journal])).values()];
  if (named.length > 1) return named;
  return contendersAround(named[0] ?? repairAndOpen(workspace, current), named.length === 1);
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
