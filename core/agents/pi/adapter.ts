import type { AgentAdapter } from "../shared/adapter";
import { readTurn } from "../shared/reader/live";
import { ancestryOf } from "./forked";
import { reader } from "./reader";
import { parseSignal } from "./signals";

export const pi: AgentAdapter = {
  name: "pi",
  title: "pi",
  program: "pi",
  announcesCalls: true,
  parseSignal,
  ancestryOf,
  reader,
  readLog: (log, range) => readTurn(reader, log, range),
  // Our own extension reads the reply, so it needs no translation.
  formatReply: (reply) => JSON.stringify(reply),
  // pi passes on a message of any length. This leaves most of a model's window free.
  contextLimit: 200_000,
  projectFiles: {
    folder: ".pi",
    holdsState: true,
    setUp: ["extensions", "mcp.json"],
    rules: [".pi/settings.json", ".pi/extensions/*"],
  },
  importer: async () => (await import("./importer")).importer,
  setup: async () => (await import("./setup")).setup,
  launcher: async () => (await import("./launcher")).launcher,
};
