import template from "../../../templates/pi-extension.txt" with { type: "text" };
import { extensionSetup } from "../shared/extension-setup";
import { mcpEntry } from "../shared/mcp-entry";
import { OUR_COMMAND } from "../shared/our-command";
import { agentFolder } from "./folders";
import { isTrusted } from "./trust";

const APPROVAL =
  "pi records nothing until you trust this folder: start pi here and choose Trust, or type /trust and restart it.";

export const setup = extensionSetup({
  path: ".pi/extensions/mendcode.js",
  what: "extension",
  nextStep: "Start pi in the project's top folder, or type /reload if it is running there.",
  released: ["f5a91de7acdc6e9a", "d829a9af0cebd5d6", "355c0965e4352127"],
  usersPath: (env) => [agentFolder(env), "extensions/mendcode.js"],
  textFor: (program, isUsers) =>
    template
      .replace("{{isGlobal}}", String(isUsers))
      .replace("{{command}}", () => String(OUR_COMMAND))
      .replace("{{program}}", () => JSON.stringify(program)),
  mcp: mcpEntry({
    path: ".pi/mcp.json",
    section: "mcpServers",
    entryFor: (command) => ({ command, args: ["mcp"], exposure: "direct" }),
  }),
  approval: ({ repository, host }) => (isTrusted(repository.root, host.env) ? undefined : APPROVAL),
});
