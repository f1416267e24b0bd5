import type { AgentAdapter } from "../shared/adapter";
import { runOf } from "./call-runs";
import { hasEnded, readLog } from "./log";
import { reader } from "./reader";
import { hookFiles } from "./settings-files";
import { formatReply, parseSignal } from "./signals";

export const gemini: AgentAdapter = {
  name: "gemini",
  title: "Gemini CLI",
  program: "gemini",
  announcesCalls: true,
  parseSignal,
  hookFiles,
  reader,
  readLog,
  hasEnded,
  runOf,
  formatReply,
  // Gemini CLI sets no limit of its own. This much is tested to arrive whole, with `<` and `>` escaped.
  contextLimit: 100_000,
  projectFiles: {
    folder: ".gemini",
    holdsState: true,
    setUp: ["settings.json", "commands"],
    sharedSettings: /^\.gemini\/[^/]+\.(?:jsonc?|toml)$/,
    rules: [".gemini/settings.json", ".gemini/policies/*", ".geminiignore"],
  },
  waitReader: async () => (await import("./waits")).readWait,
  importer: async () => (await import("./importer")).importer,
  setup: async () => (await import("./setup")).setup,
  launcher: async () => (await import("./launcher")).launcher,
};
