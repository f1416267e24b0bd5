import { resolveLinks } from "../../../git/base/disk";
import { isWithin } from "../../../git/base/paths";
import { discover } from "../../../git/repository/discovery";
import { projectFolder } from "../../store/projects";
import type { AgentSetup, Place } from "../shared/adapter";
import { listOf } from "../shared/fields";
import { flatHooksSetup } from "../shared/flat-hooks";
import { mcpEntry } from "../shared/mcp-entry";
import { settingsIn } from "../shared/settings-file";
import { copilotHome, HOOKS, hookFiles } from "./folders";
import { READING_TOOLS } from "./signals";

const ALWAYS = { timeout: 60 };
const IF_WRITING = { ...ALWAYS, matcher: `^(?!(?:${READING_TOOLS.join("|")})$).*` };

/** A linked worktree is trusted with its main one. */
function isTrusted({ directory, env }: Place): boolean {
  const location = discover(directory, env);
  const folders = location ? [directory, projectFolder(location)] : [directory];
  const trusted = listOf(settingsIn(`${copilotHome(env)}/config.json`).trustedFolders)
    .map(String)
    .map(resolveLinks);
  return env.COPILOT_ALLOW_ALL === "true" || trusted.some((above) => folders.some((it) => isWithin(it, above)));
}

/** We read these settings, and never change them. */
function pendingApproval(place: Place, level: "project" | "user"): string | undefined {
  const hasTrust = isTrusted(place);
  if (level === "project" && !hasTrust)
    return "Copilot CLI runs no hooks of a project until you trust its folder. Start it here, and have it remember that you agree.";
  const projects = ["settings.local.json", "settings.json"].map((name) => `${place.directory}/.github/copilot/${name}`);
  const decisive = [...(hasTrust ? projects : []), `${copilotHome(place.env)}/settings.json`]
    .map((file) => ({ file, isOff: settingsIn(file).disableAllHooks }))
    .find(({ isOff }) => isOff !== undefined);
  return decisive?.isOff
    ? `Copilot CLI's hooks are turned off. Remove disableAllHooks from ${decisive.file}.`
    : undefined;
}

export const setup: AgentSetup = {
  ...flatHooksSetup({
    agent: "copilot",
    path: HOOKS,
    usersFile: hookFiles.user,
    events: {
      UserPromptSubmit: { ...ALWAYS, flag: "--before-calls" },
      PreToolUse: IF_WRITING,
      Notification: { ...ALWAYS, matcher: "permission_prompt", isOptional: true },
      PostToolUse: IF_WRITING,
      PostToolUseFailure: IF_WRITING,
      Stop: ALWAYS,
      SessionEnd: ALWAYS,
    },
    nextStep: "Start Copilot CLI in this project (restart it if it is running).",
    approval: pendingApproval,
  }),
  // Claude Code has the same entry. Copilot CLI passes over `.github/mcp.json` wherever this file exists.
  mcp: mcpEntry({
    path: ".mcp.json",
    section: "mcpServers",
    entryFor: (command) => ({ command, args: ["mcp"] }),
  }),
};
