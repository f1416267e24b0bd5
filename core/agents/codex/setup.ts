import { existsSync } from "node:fs";
import { lstatIfPresent, makeFolders, removeIfEmpty } from "../../../git/base/disk";
import { dirname } from "../../../git/platform/paths";
import { projectFolder } from "../../store/projects";
import type { Workspace } from "../../store/workspace";
import type { AgentSetup, Installation } from "../shared/adapter";
import { CommandHooks, type HookSpec, type InstalledHook, userHooks } from "../shared/command-hooks";
import { setExcluded } from "../shared/local-excludes";
import { SettingsFile } from "../shared/settings-file";
import { missingApproval } from "./approval";
import { HOOKS, hookFiles } from "./config";
import { mcp } from "./mcp";
import { CONTEXT_LIMIT } from "./signals";

/**
 * Time-outs are in seconds, and Codex allows `Interrupt` and `SessionEnd` at most 3. Any change here voids the user's
 * approval of the hooks.
 */
const EVENTS: Record<string, HookSpec> = {
  // The limit is in tokens, which Codex counts as 4 bytes each, and a character takes up to 3.
  UserPromptSubmit: { timeout: 60, extra: { additionalContextLimit: (CONTEXT_LIMIT * 3) / 4 } },
  PreToolUse: { timeout: 60 },
  PermissionRequest: { timeout: 60, isOptional: true },
  PostToolUse: { timeout: 60 },
  Stop: { timeout: 60 },
  SubagentStop: { timeout: 60 },
  Interrupt: { timeout: 3 },
  SessionEnd: { timeout: 3 },
};

/** A linked worktree uses the main worktree's hooks and approvals, but only if it has a `.codex` folder of its own. */
function open({ repository }: Workspace) {
  const { location, root } = repository;
  const file = new SettingsFile(repository, hookFiles.project(location));
  return {
    main: projectFolder(location),
    file: file.path,
    hooks: new CommandHooks(file, "codex", EVENTS),
    folder: `${root}/.codex`,
  };
}

function neededOf(hooks: CommandHooks, { program }: Installation): InstalledHook[] {
  return hooks.ours(program).filter(({ event }) => !EVENTS[event]?.isOptional);
}

export const setup: AgentSetup = {
  nextStep: "Start Codex in this project (restart it if it is running).",

  mcp,

  files(workspace) {
    const { file, folder } = open(workspace);
    const marker = dirname(file) === folder ? [] : [{ file: folder, what: "an empty folder that turns them on here" }];
    return [{ file, what: "hooks" }, ...marker];
  },

  install(workspace, program) {
    const { hooks, folder } = open(workspace);
    const { file, changed } = hooks.install(program);
    setExcluded(workspace.repository, HOOKS, true);
    const isNew = !lstatIfPresent(folder);
    if (isNew) makeFolders(folder);
    return { file, changed: changed || isNew };
  },

  remove(workspace) {
    const { hooks, file, folder } = open(workspace);
    const result = hooks.remove();
    setExcluded(workspace.repository, HOOKS, false);
    const isMarker = dirname(file) !== folder && lstatIfPresent(folder)?.isDirectory();
    if (isMarker) removeIfEmpty(folder);
    return result;
  },

  inspect(workspace) {
    const { main, hooks, folder } = open(workspace);
    const found = hooks.inspect();
    if (!found) return undefined;
    const folders = [main, workspace.repository.root];
    const approval = missingApproval(workspace.host.env, folders, found.file, neededOf(hooks, found));
    return { ...found, isComplete: found.isComplete && existsSync(folder), approval };
  },

  user: userHooks(hookFiles.user, "codex", EVENTS, ({ env }, hooks, found) =>
    missingApproval(env, undefined, found.file, neededOf(hooks, found)),
  ),
};
