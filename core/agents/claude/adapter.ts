import type { AgentAdapter } from "../adapter";
import { hasEnded, readLog } from "./log";
import { parseSignal } from "./signals";

export const claude: AgentAdapter = {
  name: "claude",
  title: "Claude Code",
  parseSignal,
  readLog,
  hasEnded,
  setup: async () => (await import("./setup")).setup,
};
