/** Installs hooks and slash commands as Claude Code and Qwen Code take them. */

import { lstatIfPresent } from "../../../git/base/disk";
import type { Environment } from "../../../git/base/environment";
import type { Location } from "../../../git/base/location";
import { resolve } from "../../../git/platform/paths";
import commandTemplate from "../../../templates/claude-command.txt" with { type: "text" };
import type { Workspace } from "../../store/workspace";
import type { AgentSetup, Place, SetupResult } from "./adapter";
import { CommandHooks, type HookSpec, userHooks } from "./command-hooks";
import { setExcluded } from "./local-excludes";
import { OWN_MARK, OwnFile } from "./own-file";
import { SettingsFile } from "./settings-file";

export const ALWAYS: HookSpec = { timeout: 60 };

/** The events that `claude-events.ts` reads. */
export function eventsFor(readingTools: readonly string[]): Record<string, HookSpec> {
  const ifWriting: HookSpec = { ...ALWAYS, matcher: `^(?!(?:${readingTools.join("|")})$)` };
  return {
    UserPromptSubmit: { ...ALWAYS, flag: "--before-calls" },
    PreToolUse: ifWriting,
    PermissionRequest: { ...ifWriting, isOptional: true },
    PostToolUse: ifWriting,
    PostToolUseFailure: ifWriting,
    Stop: ALWAYS,
    StopFailure: ALWAYS,
    SessionEnd: ALWAYS,
  };
}

/**
 * Each of our slash commands needs a file. Without one, the agent rejects the command before any hook sees it, and
 * Claude Code takes `/undo` for its own rewind.
 */
export const COMMANDS = [
  { name: "undo", description: "Take back the last turn and its file changes (mendcode)", hint: "[TURN]" },
  { name: "redo", description: "Bring back what was undone (mendcode)", hint: "[--all]" },
  { name: "timeline", description: "List this session's turns (mendcode)", hint: "" },
  { name: "mend", description: "Show a diff, label a turn or fork (mendcode)", hint: "diff | label WORD | fork" },
];

export interface Settings {
  agent: string;
  events: Record<string, HookSpec>;
  onWindows: HookSpec["onWindows"];
  /** The agent's folder in a project, such as `.claude`. */
  folder: string;
  /** The agent's folder for the user. */
  home(env: Environment): string;
  hookFiles: { user(env: Environment): string; project(location: Location): string };
  /** The project's file with our hooks, from the worktree's root. */
  path: string;
  /** A project may share that file in git, so it is hidden from git only if we create it. */
  mayBeShared?: boolean;
  /** Settings that the agent would add to a file that we create, which `init --remove` could then not delete. */
  defaults?: Record<string, unknown>;
  /** What keeps the agent from running the hooks of that level there. */
  approval(place: Place, level: "project" | "user"): string | undefined;
}

/** `fileFor` gives the file at a path in the agent's folder. */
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

export function hooksAndCommands(settings: Settings): Omit<AgentSetup, "nextStep" | "mcp"> {
  const { agent, onWindows, folder, home, hookFiles, path, mayBeShared, defaults = {}, approval } = settings;
  const events = Object.fromEntries(
    Object.entries(settings.events).map(([event, spec]) => [event, { ...spec, onWindows }]),
  );
  const open = ({ repository }: Workspace) => new SettingsFile(repository, hookFiles.project(repository.location));
  const hooksIn = (file: SettingsFile) => new CommandHooks(file, agent, events);
  const projectsCommands = ({ repository }: Workspace) =>
    commandsIn((name) => new OwnFile(repository, `${folder}/${name}`));
  const usersCommands = (env: Environment) => commandsIn((name) => new OwnFile({ root: resolve(home(env)) }, name));
  const usersHooks = userHooks(hookFiles.user, agent, events, (place) => approval(place, "user"));
  return {
    files(workspace) {
      const file = open(workspace);
      const isProjects = mayBeShared && lstatIfPresent(file.path) && !hooksIn(file).inspect();
      const what = isProjects ? "hooks, which name a path on this machine: leave them out of your commits" : "hooks";
      return [{ file: file.path, what }, ...projectsCommands(workspace).files()];
    },

    install(workspace, program) {
      const file = open(workspace);
      const isNew = !lstatIfPresent(file.path);
      if (isNew) for (const [key, value] of Object.entries(defaults)) file.set([key], value);
      const hooks = hooksIn(file).install(program);
      if (isNew || !mayBeShared) setExcluded(workspace.repository, path, true);
      return projectsCommands(workspace).writeAfter(hooks);
    },

    remove(workspace) {
      const hooks = hooksIn(open(workspace)).remove();
      setExcluded(workspace.repository, path, false);
      return projectsCommands(workspace).removeAfter(hooks);
    },

    inspect(workspace) {
      const found = hooksIn(open(workspace)).inspect();
      const place = { directory: workspace.repository.root, env: workspace.host.env };
      return found && { ...found, approval: approval(place, "project") };
    },

    user: {
      files: (env) => [...usersHooks.files(env), ...usersCommands(env).files()],
      install: (env, program) => usersCommands(env).writeAfter(usersHooks.install(env, program)),
      remove: (env) => usersCommands(env).removeAfter(usersHooks.remove(env)),
      inspect: usersHooks.inspect,
    },
  };
}
