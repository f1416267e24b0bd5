import * as openai from "../../support/agents/responses-server";
import * as codexes from "../codex";
import { userRig } from "../user-rig";
import { isImage, mentioning } from "./common";
import type { Driver, Profile } from "./profile";

function start(): Driver {
  const rig = new codexes.Codex();
  return {
    rig,
    think: openai.think,
    say: openai.say,
    shell: codexes.shell,
    addFile: codexes.addFile,
    ask(ready, prompt, steps, files = []) {
      rig.switchTo(ready?.nativeId, ready?.directory);
      rig.flags = [...files.filter(isImage).map((file) => `--image=${file}`), codexes.TRUST_HOOKS];
      return rig.ask(mentioning(prompt, files), ...steps);
    },
    compact: ({ nativeId: threadId }) =>
      rig.request(["thread/resume", { threadId }], ["thread/compact/start", { threadId }], "turn/completed"),
    request() {
      const { model, instructions, tools, input } = rig.model.requests.at(-1);
      // Codex makes up the ids of what it adds itself anew for each thread.
      const items = input.map((item) => (/^item_/.test(item.id) ? item : { ...item, id: undefined }));
      return [{ model, instructions, tools }, ...items];
    },
  };
}

function asUser() {
  const agent = new codexes.Codex();
  const config = `${agent.home}/config.toml`;
  agent.repo.write({ [config]: agent.repo.read(config).replaceAll("max_retries = 0", "max_retries = 2") });
  return {
    ...userRig("codex", agent, { say: openai.say, shell: codexes.shell }),
    approveHooks: () => agent.approveHooks(),
  };
}

// It prints no call's start, and runs no hook that is not approved, so the board names no tool.
export const profile: Profile = {
  start,
  asUser,
  onePrompt: ["exec"],
  pastesFiles: false,
  reasoning: /"encrypted_content":/,
  mayMove: /"role":"developer"|<environment_context>/,
};
