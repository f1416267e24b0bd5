import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { lstatIfPresent, makeFolders, removeIfEmpty } from "../../../git/base/disk";
import type { Workspace } from "../../store/workspace";
import type { AgentSetup } from "../shared/adapter";
import { CommandHooks, type HookSpec } from "../shared/command-hooks";
import { setExcluded } from "../shared/local-excludes";
import { SettingsFile } from "../shared/settings-file";
import { missingApproval } from "./approval";
import { mcp } from "./mcp";
import { CONTEXT_LIMIT } from "./signals";

const HOOKS = ".codex/hooks.json";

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
  const { gitDir, commonDir, root } = repository.location;
  const main = gitDir !== commonDir && basename(commonDir) === ".git" ? dirname(commonDir) : root;
  const file = new SettingsFile(repository, `${main}/${HOOKS}`);
  return { main, file: file.path, hooks: new CommandHooks(file, "codex", EVENTS), folder: `${root}/.codex` };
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
    const needed = hooks.ours(found.program).filter(({ event }) => !EVENTS[event]?.isOptional);
    const approval = missingApproval(workspace.host.env, folders, found.file, needed);
    return { ...found, isComplete: found.isComplete && existsSync(folder), approval };
  },
};
