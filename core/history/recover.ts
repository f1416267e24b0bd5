import { repositoryAt } from "../../git/repository/discovery";
import type { Repository } from "../../git/repository/repository";
import { reversed } from "../../git/snapshot/compare";
import { UserError } from "../base/errors";
import { pickOne } from "../base/pick";
import { joinChangeSets } from "../changes/turn-changes";
import { locked } from "../record/lock";
import { RunningTurns } from "../record/running-turns";
import { type RestorePlan, readSafetyCopies } from "../store/restore-log";
import type { Workspace } from "../store/workspace";
import { type FileReport, type MoveOptions, moveFiles } from "./move-files";
import { limitedTo } from "./revert";

/** Once its worktree is gone, a copy can be restored in any other. */
function requireMadeHere({ root, location }: Repository, { id, directory }: RestorePlan): void {
  if (directory === root || repositoryAt(directory)?.commonDir !== location.commonDir) return;
  throw new UserError(
    "invalid_input",
    `Safety copy ${id} is of another worktree.`,
    `Run the command there: add -C ${directory}`,
  );
}

/** Puts files back as they were before one restore. The session is not touched: to it, this is a hand edit. */
export function recover(
  workspace: Workspace,
  name: string,
  paths: readonly string[],
  options: MoveOptions,
): FileReport & { recovered: string } {
  return locked(workspace, (writer) => {
    const copies = Array.from(readSafetyCopies(workspace.repository), ({ plan }) => plan);
    const matches = copies.filter(({ id }) => name !== "" && id.startsWith(name));
    const copy = pickOne(matches, { name, kind: "safety copies", nameOf: ({ id }) => id });
    if (!copy)
      throw new UserError("not_found", `There is no safety copy "${name}".`, "Run `mendcode recover` to list them.");
    requireMadeHere(workspace.repository, copy);
    const changeSet = limitedTo(
      { ...joinChangeSets([]), changes: copy.writes.map(reversed) },
      paths,
      `The ${copy.reason}`,
    );
    return {
      ...moveFiles(
        new RunningTurns(writer),
        { changeSet, reason: `recovery of ${copy.id}`, since: `the ${copy.reason}` },
        options,
      ),
      recovered: copy.id,
    };
  });
}
