import template from "../../../templates/cline-plugin.txt" with { type: "text" };
import { extensionSetup } from "../shared/extension-setup";
import { listOf } from "../shared/fields";
import { OUR_COMMAND } from "../shared/our-command";
import { clineFolder, readSettings } from "./files";
import { REMARK, TEAM_NEWS } from "./rows";
import { READING_TOOLS } from "./signals";

const PLUGIN = ".cline/plugins/mendcode.js";

/** There is no `mcp`: Cline takes its servers only from the user's settings, and not from a project's plugins. */
export const setup = extensionSetup({
  path: PLUGIN,
  what: "plugin",
  nextStep: "Start Cline in this project (restart it if it is running).",
  released: [],
  usersPath: (env) => [clineFolder(env), "plugins/mendcode.js"],
  textFor: (program, isUsers) =>
    template
      .replace("{{isGlobal}}", String(isUsers))
      .replace("{{readingTools}}", JSON.stringify(READING_TOOLS))
      .replace("{{command}}", () => String(OUR_COMMAND))
      .replace("{{remark}}", JSON.stringify(REMARK))
      .replace("{{teamNews}}", JSON.stringify(TEAM_NEWS))
      .replace("{{program}}", () => JSON.stringify(program)),
  approval: ({ repository, host }) =>
    listOf(readSettings(host.env).disabledPlugins).includes(`${repository.root}/${PLUGIN}`)
      ? "Cline records nothing while its mendcode plugin is turned off: turn it on in /plugins."
      : undefined,
});
