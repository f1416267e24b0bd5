import type { AgentAdapter } from "../shared/adapter";
import { ancestryOf } from "./forked";
import { reader } from "./reader";
import { parseSignal } from "./signals";
import type { Variant } from "./variant";

/** It installs its plugin package in the background, so these may appear in its folder during any call. */
const PLUGIN_PACKAGE = [".gitignore", "node_modules", "package.json", "package-lock.json", "bun.lock"];

export function adapterOf(variant: Variant): AgentAdapter {
  const { name, title, folder, ownState = [], rules = [] } = variant;
  return {
    name,
    title,
    program: name,
    announcesCalls: true,
    parseSignal,
    reader,
    ancestryOf,
    // Our own plugin reads the reply, so it needs no translation.
    formatReply: (reply) => JSON.stringify(reply),
    // Nothing is cut from a prompt. This much is known to arrive whole.
    contextLimit: 200_000,
    projectFiles: {
      folder,
      holdsState: variant.holdsState,
      setUp: ["plugins", `${name}.json`],
      sharedSettings: new RegExp(`^(?:\\${folder}/[^/]+|${name})\\.(?:jsonc?|toml)$`),
      ownState: [...PLUGIN_PACKAGE, ...ownState].map((path) => `${folder}/${path}`),
      rules: [`${name}.json*`, `${folder}/${name}.json*`, `${folder}/plugin*/*`, ...rules],
    },
    importer: async () => (await import("./importer")).importerOf(variant),
    setup: async () => (await import("./setup")).setupOf(variant),
    launcher: async () => (await import("./launcher")).launcherOf(variant),
  };
}

export const opencode = adapterOf({
  name: "opencode",
  title: "opencode",
  folder: ".opencode",
  holdsState: true,
  prefix: "OPENCODE",
  settingsSchema: "https://opencode.ai/config.json",
  dropsStaleThinking: true,
  // An export names no program, only its version. Kilo's went from 1.0 to 7.0, and we mark what we rebuild for it.
  mayHaveExported: ({ version }) => !/^(?:[7-9]\.|mendcode-kilo$)/.test(String(version)),
  releasedPlugins: [
    "9c9627d8e678872c",
    "b6b46c12083f415b",
    "1574fb91ce14e651",
    "cc4d5244cc04313b",
    "fc5b36525b924bd9",
    "aa42b10876d87ca1",
    "c295dd1f09531775",
  ],
});
