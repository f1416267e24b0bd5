import template from "../../../templates/pi-extension.txt" with { type: "text" };
import { UserError } from "../../errors";
import type { Workspace } from "../../workspace";
import type { AgentSetup } from "../adapter";
import { OUR_COMMAND } from "../our-command";
import { OwnFile } from "../own-file";
import { isTrusted } from "./trust";

const APPROVAL =
  "pi records nothing until you trust this folder: start pi here and choose Trust, or type /trust and restart it.";

const extensionIn = ({ repository }: Workspace) => new OwnFile(repository, ".pi/extensions/mendcode.js");
const extensionFor = (program: string) =>
  template.replace("{{command}}", () => String(OUR_COMMAND)).replace("{{program}}", () => JSON.stringify(program));

function programIn(extension: string): string {
  try {
    return String(JSON.parse(/^const PROGRAM = (".*");$/m.exec(extension)?.[1] ?? ""));
  } catch {
    // The file was edited, so it counts as incomplete and is written anew for this binary.
    return process.execPath;
  }
}

export const setup: AgentSetup = {
  nextStep: "Start pi in the project's top folder, or type /reload if it is running there.",

  files: (workspace) => [{ file: extensionIn(workspace).path, what: "extension" }],

  install(workspace, program) {
    const file = extensionIn(workspace);
    if (file.isUsers()) {
      throw new UserError(
        "invalid_input",
        `${file.path} was not written by mendcode, so it was left alone.`,
        "Rename it, then run `mendcode init` again.",
      );
    }
    return { file: file.path, changed: file.write(extensionFor(program)) };
  },

  remove(workspace) {
    const file = extensionIn(workspace);
    return { file: file.path, changed: file.remove() };
  },

  inspect(workspace) {
    const file = extensionIn(workspace);
    const text = file.read();
    if (text === undefined) return undefined;
    const program = programIn(text);
    const approval = isTrusted(workspace.repository.root, workspace.host.env) ? undefined : APPROVAL;
    return { file: file.path, program, isComplete: text === extensionFor(program), approval };
  },
};
