import template from "../../../templates/opencode-plugin.txt" with { type: "text" };
import { UserError } from "../../errors";
import type { Workspace } from "../../workspace";
import type { AgentSetup } from "../adapter";
import { OwnFile } from "../own-file";
import { READING_TOOLS } from "./signals";

/** opencode installs its plugin package beside it, with a `.gitignore` that hides both that package and itself. */
const pluginIn = ({ repository }: Workspace) => new OwnFile(repository, ".opencode/plugins/mendcode.js");

function pluginFor(program: string): string {
  return template
    .replace("__READING_TOOLS__", JSON.stringify(READING_TOOLS))
    .replace("__PROGRAM__", () => JSON.stringify(program));
}

function programIn(plugin: string): string {
  try {
    return JSON.parse(/^const PROGRAM = (".*");$/m.exec(plugin)?.[1] ?? "");
  } catch {
    // It was edited by hand. Installing again puts that right.
    return process.execPath;
  }
}

export const setup: AgentSetup = {
  nextStep: "Start opencode in this project (restart it if it is running).",

  files: (workspace) => [{ file: pluginIn(workspace).path, what: "plugin" }],

  install(workspace, program) {
    const plugin = pluginIn(workspace);
    if (plugin.isUsers())
      throw new UserError("invalid_input", `${plugin.path} was not written by mendcode.`, "Rename it, and try again.");
    return { file: plugin.path, changed: plugin.write(pluginFor(program)) };
  },

  remove(workspace) {
    const plugin = pluginIn(workspace);
    return { file: plugin.path, changed: plugin.remove() };
  },

  inspect(workspace) {
    const plugin = pluginIn(workspace);
    const text = plugin.read();
    if (text === undefined) return undefined;
    const program = programIn(text);
    return { file: plugin.path, program, isComplete: text === pluginFor(program) };
  },
};
