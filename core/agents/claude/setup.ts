import type { AgentSetup } from "../shared/adapter";
import { eventsFor, hooksAndCommands } from "../shared/claude-settings";
import { mcpEntry } from "../shared/mcp-entry";
import { whyHooksAreOff } from "./approval";
import { claudeHome, hookFiles, LOCAL_SETTINGS } from "./folders";
import { READING_TOOLS } from "./signals";

export const setup: AgentSetup = {
  nextStep: "Start Claude Code in this project (restart it if it is running), and trust the folder if it asks.",

  ...hooksAndCommands({
    agent: "claude",
    onWindows: "takes_args",
    events: eventsFor(READING_TOOLS),
    folder: ".claude",
    home: claudeHome,
    hookFiles,
    path: LOCAL_SETTINGS,
    approval: whyHooksAreOff,
  }),

  // Claude Code's only other place for servers is the user's state file, which a running Claude Code rewrites.
  mcp: mcpEntry({ path: ".mcp.json", section: "mcpServers", entryFor: (command) => ({ command, args: ["mcp"] }) }),
};
