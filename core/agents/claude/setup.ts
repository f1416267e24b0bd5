import { basename, dirname } from "node:path";
import commandTemplate from "../../../templates/claude-command.txt" with { type: "text" };
import type { Workspace } from "../../store/workspace";
import type { AgentSetup } from "../shared/adapter";
import { CommandHooks, type HookSpec } from "../shared/command-hooks";
import { setExcluded } from "../shared/local-excludes";
import { mcpEntry } from "../shared/mcp-entry";
import { OWN_MARK, OwnFile } from "../shared/own-file";
import { SettingsFile } from "../shared/settings-file";
import { READING_TOOLS } from "./signals";

const SETTINGS = ".claude/settings.local.json";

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

/** Claude Code applies the main worktree's local settings in its subfolders and linked worktrees too. */
function openSettings({ repository }: Workspace): SettingsFile {
  const { gitDir, commonDir, root } = repository.location;
  const main = gitDir !== commonDir && basename(commonDir) === ".git" ? dirname(commonDir) : root;
  return new SettingsFile(repository, `${main}/${SETTINGS}`);
}

function hooksOf(workspace: Workspace): CommandHooks {
  return new CommandHooks(openSettings(workspace), "claude", EVENTS);
}

function commandsOf({ repository }: Workspace) {
  return COMMANDS.map(({ name, description, hint }) => ({
    name,
    file: new OwnFile(repository, `.claude/commands/${name}.md`),
    text: commandTemplate
      .replace("{{description}}", description)
      .replace("{{hint}}", hint)
      .replace("{{mark}}", OWN_MARK),
  }));
}

export const setup: AgentSetup = {
  nextStep: "Start Claude Code in this project (restart it if it is running), and trust the folder if it asks.",

  files: (workspace) => [
    { file: openSettings(workspace).path, what: "hooks" },
    ...commandsOf(workspace)
      .filter(({ file }) => !file.isUsers())
      .map(({ name, file }) => ({ file: file.path, what: `the /${name} command` })),
  ],

  install(workspace, program) {
    const { file, changed } = hooksOf(workspace).install(program);
    setExcluded(workspace.repository, SETTINGS, true);
    const written = commandsOf(workspace).map((command) => command.file.write(command.text));
    return { file, changed: changed || written.includes(true) };
  },

  remove(workspace) {
    const { file, changed } = hooksOf(workspace).remove();
    setExcluded(workspace.repository, SETTINGS, false);
    const removed = commandsOf(workspace).map((command) => command.file.remove());
    return { file, changed: changed || removed.includes(true) };
  },

  inspect: (workspace) => hooksOf(workspace).inspect(),

  // Claude Code's only other place for servers is the user's state file, which a running Claude Code rewrites.
  mcp: mcpEntry({ path: ".mcp.json", section: "mcpServers", entryFor: (command) => ({ command, args: ["mcp"] }) }),
};
