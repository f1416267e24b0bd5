import { adapterOf } from "./adapter";

export const kilo = adapterOf({
  name: "kilo",
  title: "Kilo CLI",
  folder: ".kilo",
  prefix: "KILO",
  settingsSchema: "https://app.kilo.ai/config.json",
  ownState: ["pnpm-lock.yaml", "yarn.lock", "agent-manager.json"],
  rules: [
    "opencode.json*",
    ".kilo/opencode.json*",
    ".kilocode/kilo.json*",
    ".kilocode/opencode.json*",
    ".kilocode/plugin*/*",
    ".kilocodeignore",
  ],
  readingTools: [
    "suggest",
    "semantic_search",
    "kilo_local_recall",
    "kilo_memory_recall",
    "notebook_read",
    "board_read",
  ],
  // A running daemon would take the prompt, and run our plugin with its own environment in place of ours.
  env: { KILO_NO_DAEMON: "1" },
  // For a user who is logged in, Kilo would upload each rebuilt conversation at once.
  importEnv: { KILO_DISABLE_SESSION_INGEST: "1" },
  dropsStaleThinking: false,
  // Its first versions were numbered like opencode's, so no version rules it out.
  mayHaveExported: () => true,
  releasedPlugins: [],
});
