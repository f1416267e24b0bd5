import type { AgentAdapter } from "../shared/adapter";
import { ancestryOf } from "./forked";
import { parseSignal } from "./signals";

export const opencode: AgentAdapter = {
  name: "opencode",
  title: "opencode",
  program: "opencode",
  announcesCalls: true,
  parseSignal,
  ancestryOf,
  // Our own plugin reads the reply, so it needs no translation.
  formatReply: (reply) => JSON.stringify(reply),
  // opencode cuts nothing from a prompt. This much is known to arrive whole.
  contextLimit: 200_000,
  projectFiles: {
    folder: ".opencode",
    setUp: ["plugins", "opencode.json"],
    sharedSettings: /^(?:\.opencode\/[^/]+|opencode)\.(?:jsonc?|toml)$/,
    // It installs its plugin package in the background, so these may appear during any call.
    ownState: [".gitignore", "node_modules", "package.json", "package-lock.json", "bun.lock"].map(
      (name) => `.opencode/${name}`,
    ),
    rules: ["opencode.json*", ".opencode/opencode.json*", ".opencode/plugin*/*"],
  },
  importer: async () => (await import("./importer")).importer,
  setup: async () => (await import("./setup")).setup,
  launcher: async () => (await import("./launcher")).launcher,
  rowOpener: async () => (await import("./parts")).openRows,
};
