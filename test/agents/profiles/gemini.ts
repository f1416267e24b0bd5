import * as google from "../../support/agents/gemini-model";
import * as geminis from "../gemini";
import { editSettings, userRig } from "../user-rig";
import { isImage, mentioning } from "./common";
import type { Driver, Profile } from "./profile";

function start(): Driver {
  const rig = new geminis.Gemini();
  rig.modelName = "gemini-3.1-pro-preview";
  const ask = (ready, prompt, steps, files = []) => {
    // Without its screen it passes over a mentioned image, so the model reads that.
    const reads = files.filter(isImage).map((file_path) => google.call("read_file", { file_path }));
    return rig.run(ready ?? { argv: [], directory: rig.repo.root }, mentioning(prompt, files), [...reads, ...steps]);
  };
  return {
    rig,
    think: google.think,
    say: google.say,
    shell: geminis.shell,
    addFile: (name) => geminis.write(name, "new\n"),
    ask,
    // Without its screen it compacts only by itself, when a reply says that the context is nearly full.
    compact(ready) {
      rig.model.promptTokens = 900_000;
      const shrink = async () => {
        rig.model.promptTokens = 100;
        return google.say("Room is made.");
      };
      return ask(ready, "Make room", [geminis.shell("true"), shrink]);
    },
    request() {
      const { systemInstruction, tools, contents } = rig.model.requests.at(-1);
      const parts = contents.flatMap(({ role, parts }) => parts.map((part) => ({ role, ...part })));
      return [{ systemInstruction, tools }, ...parts];
    },
  };
}

function asUser() {
  const agent = new geminis.Gemini();
  const tools = { useRipgrep: false, allowed: ["run_shell_command"] };
  editSettings(agent.repo, `${agent.repo.home}/.gemini/settings.json`, { tools, model: { name: geminis.MODEL } });
  return userRig("gemini", agent, { say: google.say, shell: geminis.shell });
}

export const profile: Profile = {
  start,
  asUser,
  onePrompt: ["-p"],
  shellTool: "run_shell_command",
  attachedImage: /to read first: \S+dot\.png/,
  pastesFiles: true,
  reasoning: /"thoughtSignature":/,
};
