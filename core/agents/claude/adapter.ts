import type { AgentAdapter } from "../shared/adapter";
import { formatReply } from "../shared/claude-events";
import { runOf } from "./call-runs";
import { hookFiles } from "./folders";
import { ancestryOf } from "./forked";
import { findPrompt, hasEnded, readLog } from "./log";
import { idleSince } from "./presence";
import { reader } from "./reader";
import { parseSignal } from "./signals";

export const claude: AgentAdapter = {
  name: "claude",
  title: "Claude Code",
  program: "claude",
  parseSignal,
  ancestryOf,
  // A variable alone proves nothing, since each agent passes its own on to any other that it starts.
  isOwnPayload: ({ session_id }, env) => session_id !== undefined && session_id === env.CLAUDE_CODE_SESSION_ID,
  hookFiles,
  reader,
  readLog,
  findPrompt,
  hasEnded,
  idleSince,
  runOf,
  formatReply,
  // Claude Code puts longer context in a file, and the model gets only its start.
  contextLimit: 10_000,
  projectFiles: {
    folder: ".claude",
    holdsState: true,
    setUp: ["settings.local.json", "commands"],
    sharedSettings: /^(?:\.claude\/[^/]+|\.mcp)\.(?:jsonc?|toml)$/,
    ownState: [".claude/settings.local.json", ".claude/scheduled_tasks.lock"],
    rules: [".claude/settings.json", ".claude/hooks/**"],
    inheritedRules: [".claude/settings.local.json"],
  },
  waitReader: async () => (await import("./waits")).readWait,
  importer: async () => (await import("./importer")).importer,
  setup: async () => (await import("./setup")).setup,
  launcher: async () => (await import("./launcher")).launcher,
};
