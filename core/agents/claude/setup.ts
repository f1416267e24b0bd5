import { resolve } from "node:path";
import type { Environment } from "../../../git/base/environment";
import commandTemplate from "../../../templates/claude-command.txt" with { type: "text" };
import type { Workspace } from "../../store/workspace";
import type { AgentSetup, SetupResult } from "../shared/adapter";
import { CommandHooks, type HookSpec, userHooks } from "../shared/command-hooks";
import { setExcluded } from "../shared/local-excludes";
import { mcpEntry } from "../shared/mcp-entry";
import { OWN_MARK, OwnFile } from "../shared/own-file";
import { SettingsFile } from "../shared/settings-file";
import { whyHooksAreOff } from "./approval";
import { claudeHome, hookFiles, LOCAL_SETTINGS } from "./folders";
import { READING_TOOLS } from "./signals";

const ALWAYS: HookSpec = { timeout: 60 };
const IF_WRITING: HookSpec = { ...ALWAYS, matcher: `^(?!(?:${READING_TOOLS.join("|")})$)` };
const EVENTS: Record<string, HookSpec> = {
  UserPromptSubmit: { ...ALWAYS, flag: "--before-calls" },
  PreToolUse: IF_WRITING,
  PermissionRequest: { ...IF_WRITING, isOptional: true },
  PostToolUse: IF_WRITING,
  PostToolUseFailure: IF_WRITING,
  Stop: ALWAYS,
  StopFailure: ALWAYS,
  SessionEnd: ALWAYS,
};

/**
 * Each of our slash commands needs a file. Without one, Claude Code rejects the command before any hook sees it, and
 * takes `/undo` for its own rewind.
 */
const COMMANDS = [
  { name: "undo", description: "Take back the last turn and its file changes (mendcode)", hint: "[TURN]" },
  { name: "redo", description: "Bring back what was undone (mendcode)", hint: "[--all]" },
  { name: "timeline", description: "List this session's turns (mendcode)", hint: "" },
];

function openSettings({ repository }: Workspace): SettingsFile {
  return new SettingsFile(repository, hookFiles.project(repository.location));
}

function hooksOf(workspace: Workspace): CommandHooks {
  return new CommandHooks(openSettings(workspace), "claude", EVENTS);
}

/** `fileFor` gives the file at a path in Claude Code's folder. */
function commandsIn(fileFor: (path: string) => OwnFile) {
  const commands = COMMANDS.map(({ name, description, hint }) => ({
    name,
    file: fileFor(`commands/${name}.md`),
    text: commandTemplate
      .replace("{{description}}", description)
      .replace("{{hint}}", hint)
      .replace("{{mark}}", OWN_MARK),
  }));
  const along = ({ file, changed }: SetupResult, changes: boolean[]) => ({
    file,
    changed: changed || changes.includes(true),
  });
  return {
    files: () =>
      commands
        .filter(({ file }) => !file.isUsers())
        .map(({ name, file }) => ({ file: file.path, what: `the /${name} command` })),
    writeAfter: (hooks: SetupResult) =>
      along(
        hooks,
        commands.map(({ file, text }) => file.write(text)),
      ),
    removeAfter: (hooks: SetupResult) =>
      along(
        hooks,
        commands.map(({ file }) => file.remove()),
      ),
  };
}

const projectsCommands = ({ repository }: Workspace) =>
  commandsIn((path) => new OwnFile(repository, `.claude/${path}`));
const usersCommands = (env: Environment) => commandsIn((path) => new OwnFile({ root: resolve(claudeHome(env)) }, path));
const usersHooks = userHooks(hookFiles.user, "claude", EVENTS, whyHooksAreOff);

export const setup: AgentSetup = {
  nextStep: "Start Claude Code in this project (restart it if it is running), and trust the folder if it asks.",

  files: (workspace) => [{ file: openSettings(workspace).path, what: "hooks" }, ...projectsCommands(workspace).files()],

  install(workspace, program) {
    const hooks = hooksOf(workspace).install(program);
    setExcluded(workspace.repository, LOCAL_SETTINGS, true);
    return projectsCommands(workspace).writeAfter(hooks);
  },

  remove(workspace) {
    const hooks = hooksOf(workspace).remove();
    setExcluded(workspace.repository, LOCAL_SETTINGS, false);
    return projectsCommands(workspace).removeAfter(hooks);
  },

  inspect(workspace) {
    const found = hooksOf(workspace).inspect();
    return (
      found && { ...found, approval: whyHooksAreOff({ directory: workspace.repository.root, env: workspace.host.env }) }
    );
  },

  user: {
    files: (env) => [...usersHooks.files(env), ...usersCommands(env).files()],
    install: (env, program) => usersCommands(env).writeAfter(usersHooks.install(env, program)),
    remove: (env) => usersCommands(env).removeAfter(usersHooks.remove(env)),
    inspect: usersHooks.inspect,
  },

  // Claude Code's only other place for servers is the user's state file, which a running Claude Code rewrites.
  mcp: mcpEntry({ path: ".mcp.json", section: "mcpServers", entryFor: (command) => ({ command, args: ["mcp"] }) }),
};
