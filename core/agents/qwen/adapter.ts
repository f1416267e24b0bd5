import type { AgentAdapter } from "../shared/adapter";
import { formatReply } from "../shared/claude-events";
import { hookFiles } from "./folders";
import { ancestryOf, readLog } from "./log";
import { reader } from "./reader";
import { parseSignal } from "./signals";

export const qwen: AgentAdapter = {
  name: "qwen",
  title: "Qwen Code",
  program: "qwen",
  announcesCalls: true,
  warnsOnlyAtStop: true,
  parseSignal,
  hookFiles,
  reader,
  readLog,
  ancestryOf,
  formatReply,
  // Qwen Code sets no limit of its own. This much arrives whole, with `<` and `>` escaped.
  contextLimit: 100_000,
  projectFiles: {
    folder: ".qwen",
    setUp: ["settings.json", "commands"],
    sharedSettings: /^\.qwen\/[^/]+\.json$/,
    rules: [".qwen/settings.json", ".qwenignore"],
  },
  waitReader: async () => (await import("./waits")).readWait,
  importer: async () => (await import("./importer")).importer,
  setup: async () => (await import("./setup")).setup,
  launcher: async () => (await import("./launcher")).launcher,
};
