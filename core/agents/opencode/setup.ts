import { configHome } from "../../../git/base/environment";
import template from "../../../templates/opencode-plugin.txt" with { type: "text" };
import type { AgentSetup } from "../shared/adapter";
import { extensionSetup } from "../shared/extension-setup";
import { mcpEntry } from "../shared/mcp-entry";
import type { Variant } from "./variant";

/** Tools that never write in the worktree. Any tool not listed, those of MCP servers included, may. */
const READING_TOOLS: readonly string[] = [
  "read",
  "glob",
  "grep",
  "list",
  "lsp",
  "webfetch",
  "websearch",
  "codesearch",
  "todowrite",
  "todoread",
  "question",
  "skill",
  "invalid",
];

export function setupOf(variant: Variant): AgentSetup {
  const { name, title, folder, prefix, settingsSchema, readingTools = [], releasedPlugins } = variant;
  // The agent installs its plugin package beside it, with a `.gitignore` that hides both that package and itself.
  const path = `${folder}/plugins/mendcode.js`;
  return extensionSetup({
    path,
    what: "plugin",
    nextStep: `Start ${title} in this project (restart it if it is running).`,
    mcp: mcpEntry({
      path: `${folder}/${name}.json`,
      section: "mcp",
      entryFor: (program) => ({ type: "local", command: [program, "mcp"] }),
      defaults: { $schema: settingsSchema },
    }),
    released: releasedPlugins,
    usersPath: (env) => [`${configHome(env)}/${name}`, "plugins/mendcode.js"],
    textFor: (program, isUsers) =>
      template
        .replaceAll("__NAME__", name)
        .replace("__PREFIX__", prefix)
        .replace("__PATH__", path)
        .replace("__IS_GLOBAL__", String(isUsers))
        .replace("__READING_TOOLS__", JSON.stringify([...READING_TOOLS, ...readingTools]))
        .replace("__PROGRAM__", () => JSON.stringify(program)),
  });
}
