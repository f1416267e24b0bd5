import type { AgentAdapter } from "../shared/adapter";
import { runOf } from "./call-runs";
import { hookFiles } from "./config";
import { ancestryOf } from "./forked";
import { hasEnded, readLog } from "./log";
import { reader } from "./reader";
import { CONTEXT_LIMIT, formatReply, parseSignal } from "./signals";

export const codex: AgentAdapter = {
  name: "codex",
  title: "Codex",
  program: "codex",
  announcesCalls: true,
  parseSignal,
  ancestryOf,
  hookFiles,
  reader,
  readLog,
  hasEnded,
  runOf,
  formatReply,
  contextLimit: CONTEXT_LIMIT,
  projectFiles: {
    folder: ".codex",
    holdsState: true,
    setUp: ["hooks.json", "config.toml"],
    sharedSettings: /^\.codex\/[^/]+\.(?:jsonc?|toml)$/,
    rules: [".codex/config.toml", ".codex/rules/*"],
  },
  waitReader: async () => (await import("./waits")).readWait,
  importer: async () => (await import("./importer")).importer,
  setup: async () => (await import("./setup")).setup,
  launcher: async () => (await import("./launcher")).launcher,
};
