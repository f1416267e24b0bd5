import type { AgentAdapter } from "../shared/adapter";
import { runOf } from "./call-runs";
import { ancestryOf } from "./forked";
import { readLog } from "./log";
import { reader } from "./reader";
import { parseSignal } from "./signals";

export const cline: AgentAdapter = {
  name: "cline",
  title: "Cline",
  program: "cline",
  announcesCalls: true,
  parseSignal,
  ancestryOf,
  reader,
  readLog,
  runOf,
  // Our own plugin reads the reply, so it needs no translation.
  formatReply: (reply) => JSON.stringify(reply),
  contextLimit: 200_000,
  projectFiles: { folder: ".cline", setUp: ["plugins"], rules: [".cline/plugins/*", ".cline/hooks/*"] },
  importer: async () => (await import("./importer")).importer,
  setup: async () => (await import("./setup")).setup,
  launcher: async () => (await import("./launcher")).launcher,
};
