import { constants, copyFileSync, statSync } from "node:fs";
import { lstatIfPresent, makeFolders, resolveLinks } from "../../git/base/disk";
import type { Location } from "../../git/base/location";
import { giveToFolderOwner } from "../../git/base/ownership";
import { compareText, isWithin } from "../../git/base/paths";
import { basename, dirname, ownPath } from "../../git/platform/paths";
import { AGENTS } from "../agents/registry";
import { UserError } from "../base/errors";
import { PROJECT_CONFIG } from "../config/load";

/** Globs of the files in which a project limits what agents may do. */
function rulePatterns(isMainWorktree: boolean): string[] {
  const agents = AGENTS.map(({ projectFiles }) => projectFiles).sort((a, b) => compareText(a.folder, b.folder));
  const inherited = isMainWorktree ? [] : agents.flatMap(({ inheritedRules = [] }) => inheritedRules);
  return [PROJECT_CONFIG, ...agents.flatMap(({ rules }) => rules), ...inherited];
}

/** The paths of the worktree's files that limit what agents may do. */
export function settingsToCarry({ root, gitDir, commonDir }: Location): string[] {
  const isMain = gitDir === commonDir && basename(commonDir) === ".git";
  const found = rulePatterns(isMain).flatMap((pattern) => [
    ...new Bun.Glob(pattern).scanSync({ cwd: root, dot: true, onlyFiles: false, followSymlinks: true }),
  ]);
  // Two agents may read one file.
  return [...new Set(found.map(ownPath))].filter((path) =>
    statSync(`${root}/${path}`, { throwIfNoEntry: false })?.isFile(),
  );
}

/**
 * Copies the settings that git ignores, and that no snapshot therefore holds. Without its deny rules, an agent could
 * do more in the new worktree than in the user's own. Returns the paths that were copied.
 */
export function carrySettings(from: Location, to: string): string[] {
  const lacking = settingsToCarry(from).filter((path) => !lstatIfPresent(`${to}/${path}`));
  for (const path of lacking) {
    const target = `${to}/${path}`;
    if (!isWithin(resolveLinks(target), resolveLinks(to)))
      throw new UserError(
        "invalid_input",
        `${path} cannot be copied: in a new worktree, a link would lead it elsewhere.`,
        "Make that link absolute, or replace it with a folder.",
      );
    makeFolders(dirname(target));
    copyFileSync(`${from.root}/${path}`, target, constants.COPYFILE_EXCL);
    giveToFolderOwner(target);
  }
  return lacking;
}
