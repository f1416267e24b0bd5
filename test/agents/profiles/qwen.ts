import { say } from "../../support/agents/model-server";
import * as qwens from "../qwen";
import { editSettings, userRig } from "../user-rig";
import { ANTHROPIC, ANTHROPIC_REASONING, mentioning, messagesRequest } from "./common";
import type { Driver, Profile } from "./profile";

function start(): Driver {
  const rig = new qwens.Qwen();
  const ask = (ready, prompt, steps, files?) =>
    rig.run(ready ?? { argv: [], directory: rig.repo.root }, mentioning(prompt, files), steps);
  return {
    rig,
    ...ANTHROPIC,
    shell: qwens.shell,
    addFile: (name) => qwens.write(`${rig.repo.root}/${name}`, "new\n"),
    ask,
    compact: (ready) => ask(ready, "/compress", []),
    request: () => messagesRequest(rig.model),
  };
}

function asUser() {
  const agent = new qwens.Qwen();
  editSettings(agent.repo, `${agent.repo.home}/.qwen/settings.json`, {
    // It takes a command that writes a file for an edit too.
    permissions: { allow: ["run_shell_command", "edit", "write_file"] },
    tools: { useRipgrep: false, approvalMode: "default" },
  });
  return userRig("qwen", agent, { say, shell: qwens.shell });
}

export const profile: Profile = {
  start,
  asUser,
  onePrompt: ["-p"],
  shellTool: "run_shell_command",
  // It makes a JPEG of every image.
  attachedImage: /"image\/jpeg"/,
  pastesFiles: true,
  reasoning: ANTHROPIC_REASONING,
};
