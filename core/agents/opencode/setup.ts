import { configHome } from "../../../git/base/environment";
import template from "../../../templates/opencode-plugin.txt" with { type: "text" };
import { extensionSetup } from "../shared/extension-setup";
import { mcpEntry } from "../shared/mcp-entry";
import { READING_TOOLS } from "./signals";

export const setup = extensionSetup({
  // opencode installs its plugin package beside it, with a `.gitignore` that hides both that package and itself.
  path: ".opencode/plugins/mendcode.js",
  what: "plugin",
  nextStep: "Start opencode in this project (restart it if it is running).",
  mcp: mcpEntry({
    path: ".opencode/opencode.json",
    section: "mcp",
    entryFor: (program) => ({ type: "local", command: [program, "mcp"] }),
    defaults: { $schema: "https://opencode.ai/config.json" },
  }),
  released: ["9c9627d8e678872c", "b6b46c12083f415b", "1574fb91ce14e651", "cc4d5244cc04313b", "fc5b36525b924bd9"],
  usersPath: (env) => [`${configHome(env)}/opencode`, "plugins/mendcode.js"],
  textFor: (program, isUsers) =>
    template
      .replace("__IS_GLOBAL__", String(isUsers))
      .replace("__READING_TOOLS__", JSON.stringify(READING_TOOLS))
      .replace("__PROGRAM__", () => JSON.stringify(program)),
});
