import { say } from "../../support/agents/model-server";
import * as claudes from "../claude";
import { editSettings, userRig } from "../user-rig";
import { ANTHROPIC, ANTHROPIC_REASONING, mentioning, messagesRequest } from "./common";
import type { Driver, Profile } from "./profile";

function start(): Driver {
  const rig = new claudes.Claude();
  const ask = (ready, prompt, steps, files?) => {
    rig.startOver(ready?.directory);
    if (ready) rig.openWith(ready.nativeId, ...ready.argv.slice(1));
    return rig.ask(mentioning(prompt, files), ...steps);
  };
  const compact = (ready) => ask(ready, "/compact", []);
  return {
    rig,
    ...ANTHROPIC,
    shell: claudes.shell,
    addFile: (name) => rig.write(name, "new\n"),
    ask,
    compact,
    request: () => messagesRequest(rig.model),
  };
}

function asUser() {
  const agent = new claudes.Claude();
  editSettings(agent.repo, `${agent.repo.home}/.claude/settings.json`, {
    permissions: { allow: ["Bash"], defaultMode: "default" },
  });
  return userRig("claude", agent, { say, shell: claudes.shell });
}

export const profile: Profile = {
  start,
  asUser,
  onePrompt: ["-p"],
  shellTool: "Bash",
  pastesFiles: true,
  reasoning: ANTHROPIC_REASONING,
};
