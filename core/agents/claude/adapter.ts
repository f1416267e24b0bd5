import type { AgentAdapter } from "../shared/adapter";
import { findPrompt, hasEnded, readLog } from "./log";
import { idleSince } from "./presence";
import { formatReply, parseSignal } from "./signals";

export const claude: AgentAdapter = {
  name: "claude",
  title: "Claude Code",
  program: "claude",
  parseSignal,
  readLog,
  findPrompt,
  hasEnded,
  idleSince,
  formatReply,
  // Anything longer is put in a file, and the model gets only its start.
  contextLimit: 10_000,
  setup: async () => (await import("./setup")).setup,
  launcher: async () => (await import("./launcher")).launcher,
  rowOpener: async () => (await import("./parts")).openRows,
};
