import { lstatIfPresent } from "../../../git/base/disk";
import type { Workspace } from "../../store/workspace";
import type { AgentSetup } from "../shared/adapter";
import { CommandHooks, userHooks } from "../shared/command-hooks";
import { setExcluded } from "../shared/local-excludes";
import { mcpEntry } from "../shared/mcp-entry";
import { SettingsFile } from "../shared/settings-file";
import { pendingApproval } from "./approval";
import { hookFiles, SETTINGS } from "./settings-files";
import { READING_TOOLS } from "./signals";

const TIMEOUT_MS = 60_000;
const ALWAYS = { timeout: TIMEOUT_MS };
const ON_WRITES = { timeout: TIMEOUT_MS, matcher: `^(?!(?:${READING_TOOLS.join("|")})$)` };
const EVENTS = {
  BeforeAgent: ALWAYS,
  BeforeTool: ON_WRITES,
  Notification: { ...ALWAYS, isOptional: true },
  AfterTool: ON_WRITES,
  AfterAgent: ALWAYS,
  SessionEnd: ALWAYS,
};

const pathIn = ({ repository }: Workspace) => hookFiles.project(repository.location);

function hooksIn(workspace: Workspace): CommandHooks {
  return new CommandHooks(new SettingsFile(workspace.repository, pathIn(workspace)), "gemini", EVENTS);
}

export const setup: AgentSetup = {
  nextStep: "Start Gemini CLI in this project's top folder (restart it if it is running).",

  mcp: mcpEntry({
    path: SETTINGS,
    section: "mcpServers",
    entryFor: (command) => ({ command, args: ["mcp"] }),
    holdsHooks: true,
  }),

  user: userHooks(hookFiles.user, "gemini", EVENTS, pendingApproval),

  files(workspace) {
    const isProjects = lstatIfPresent(pathIn(workspace)) && !hooksIn(workspace).inspect();
    const what = isProjects ? "hooks, which name a path on this machine: leave them out of your commits" : "hooks";
    return [{ file: pathIn(workspace), what }];
  },

  install(workspace, program) {
    // Only a file that we create is hidden from git. One that exists is the project's own.
    if (!lstatIfPresent(pathIn(workspace))) setExcluded(workspace.repository, SETTINGS, true);
    return hooksIn(workspace).install(program);
  },

  remove(workspace) {
    const result = hooksIn(workspace).remove();
    setExcluded(workspace.repository, SETTINGS, false);
    return result;
  },

  inspect(workspace) {
    const found = hooksIn(workspace).inspect();
    return (
      found && {
        ...found,
        approval: pendingApproval({ directory: workspace.repository.root, env: workspace.host.env }),
      }
    );
  },
};
