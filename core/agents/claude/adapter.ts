import type { AgentAdapter } from "../adapter";
import { findPrompt, hasEnded, readLog } from "./log";
import { idleSince } from "./presence";
import { parseSignal } from "./signals";

export const claude: AgentAdapter = {
  name: "claude",
  title: "Claude Code",
  parseSignal,
  readLog,
  findPrompt,
  hasEnded,
  idleSince,
  setup: async () => (await import("./setup")).setup,
};
