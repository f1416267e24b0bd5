import { repositoryAt } from "../../git/repository/discovery";
import type { Repository } from "../../git/repository/repository";
import { type Change, reversed } from "../../git/snapshot/compare";
import { UserError } from "../base/errors";
import { pickOne } from "../base/pick";
import { joinChangeSets } from "../changes/turn-changes";
import { locked } from "../record/lock";
import { RunningTurns } from "../record/running-turns";
import { type ProtectedRecord, readRecords } from "../store/protected-changes";
import { type RestorePlan, readSafetyCopies } from "../store/restore-log";
import type { Workspace } from "../store/workspace";
import { type FileReport, type MoveOptions, moveFiles } from "./move-files";
import { type ProtectedRequest, playedBack, withProtected } from "./protected-moves";
import { limitedTo, protectedAmong } from "./revert";

/** Once its worktree is gone, a copy can be restored in any other. */
function requireMadeHere({ root, location }: Repository, { id, directory }: Copy): void {
  if (directory === root || repositoryAt(directory)?.commonDir !== location.commonDir) return;
  throw new UserError(
    "invalid_input",
    `Safety copy ${id} is of another worktree.`,
    `Run the command there: add \`-C ${directory}\``,
  );
}

/** A safety copy, or a record of protected files, as the changes that put its files back. */
interface Copy extends Pick<RestorePlan, "id" | "reason" | "directory"> {
  captured: Change[];
  protectedFiles: Pick<ProtectedRequest, "steps" | "isLate">;
}

function ofSafetyCopy(plan: RestorePlan): Copy {
  const back = plan.writes.map(reversed);
  return {
    id: plan.id,
    reason: plan.reason,
    directory: plan.directory,
    captured: back.filter(({ isProtected }) => !isProtected),
    protectedFiles: { steps: [back.filter(({ isProtected }) => isProtected)] },
  };
}

/** Whoever made the changes, they are all taken back. */
function ofRecord({ id, turn, steps }: ProtectedRecord): Copy {
  return {
    id,
    reason: turn ? `work of turn ${turn.number}` : "change between turns",
    directory: steps.at(-1)?.directory ?? "",
    captured: [],
    protectedFiles: playedBack(steps.map((step) => ({ ...step, marks: [] }))),
  };
}

/** Puts files back as they were before one restore. The session is not touched: to it, this is a hand edit. */
export function recover(
  workspace: Workspace,
  name: string,
  paths: readonly string[],
  options: MoveOptions,
): FileReport & { recovered: string } {
  const { repository } = workspace;
  return locked(workspace, (writer) => {
    const isNamed = ({ id }: { id: string }) => name !== "" && id.startsWith(name);
    const plans = Array.from(readSafetyCopies(repository), ({ plan }) => plan);
    const matches = [
      ...plans.filter(isNamed).map(ofSafetyCopy),
      ...readRecords(repository).filter(isNamed).map(ofRecord),
    ];
    const copy = pickOne(matches, { name, kind: "safety copies", nameOf: ({ id }) => id });
    if (!copy)
      throw new UserError("not_found", `There is no safety copy "${name}".`, "Run `mendcode recover` to list them.");
    requireMadeHere(repository, copy);
    const isChosen = protectedAmong(paths);
    const steps = copy.protectedFiles.steps.map((changes) => changes.filter(({ path }) => isChosen(path)));
    const whole = withProtected(
      workspace,
      { ...joinChangeSets([]), changes: copy.captured },
      { ...copy.protectedFiles, steps, again: `mendcode recover ${copy.id}` },
      { ignored: true, onConflict: options.onConflict },
    );
    const changeSet = limitedTo(whole, paths, `The ${copy.reason}`);
    const move = { changeSet, reason: `recovery of ${copy.id}`, since: `the ${copy.reason}` };
    return { ...moveFiles(new RunningTurns(writer), move, options), recovered: copy.id };
  });
}
