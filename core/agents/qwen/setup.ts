import type { AgentSetup } from "../shared/adapter";
import { ALWAYS, COMMANDS, eventsFor, hooksAndCommands } from "../shared/claude-settings";
import { mcpEntry } from "../shared/mcp-entry";
import { hookFiles, qwenHome, SETTINGS } from "./folders";
import { whyHooksAreOff } from "./settings";
import { READING_TOOLS } from "./signals";

/** Qwen Code writes this into any settings file that lacks it. */
const DEFAULTS = { $version: 4 };

export const setup: AgentSetup = {
  nextStep: "Start Qwen Code in this project's top folder (restart it if it is running).",

  ...hooksAndCommands({
    agent: "qwen",
    onWindows: "names_shell",
    events: {
      ...eventsFor(READING_TOOLS),
      // Its questions and plans come this way too, and nothing else shows that it waits.
      PermissionRequest: ALWAYS,
      UserPromptExpansion: { ...ALWAYS, matcher: `^(?:${COMMANDS.map(({ name }) => name).join("|")})$` },
      Notification: { ...ALWAYS, matcher: "idle_prompt" },
    },
    folder: ".qwen",
    home: qwenHome,
    hookFiles,
    path: SETTINGS,
    mayBeShared: true,
    defaults: DEFAULTS,
    approval: whyHooksAreOff,
  }),

  mcp: mcpEntry({
    path: SETTINGS,
    section: "mcpServers",
    entryFor: (command) => ({ command, args: ["mcp"] }),
    defaults: DEFAULTS,
    holdsHooks: true,
  }),
};
