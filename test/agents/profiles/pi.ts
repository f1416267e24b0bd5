import { say } from "../../support/agents/model-server";
import * as pis from "../pi";
import { userRig } from "../user-rig";
import { ANTHROPIC, ANTHROPIC_REASONING, CHECKING_MODEL, messagesRequest } from "./common";
import type { Driver, Profile } from "./profile";

function start(): Driver {
  const rig = new pis.Pi();
  const providers = { anthropic: { baseUrl: rig.model.url, apiKey: "dummy-key" } };
  const settings = {
    defaultProvider: "anthropic",
    defaultModel: CHECKING_MODEL,
    compaction: { keepRecentTokens: 200 },
  };
  rig.repo.write({
    [`${rig.folder}/models.json`]: JSON.stringify({ providers }),
    [`${rig.folder}/settings.json`]: JSON.stringify(settings),
  });
  return {
    rig,
    ...ANTHROPIC,
    shell: pis.shell,
    addFile: (name) => pis.write(name, "new\n"),
    async ask(ready, prompt, steps, files = []) {
      rig.model.script(prompt, ...steps);
      await rig.print([...(ready?.argv.slice(1) ?? []), ...files.map((file) => `@${file}`), prompt], ready?.directory);
    },
    async compact({ argv }) {
      const running = rig.start(argv.slice(1));
      await running.send("compact");
      await running.quit();
    },
    request: () => messagesRequest(rig.model),
  };
}

function asUser() {
  const agent = new pis.Pi();
  agent.repo.write({ [`${agent.folder}/trust.json`]: null });
  return userRig("pi", agent, { say, shell: pis.shell }, pis.COMMAND);
}

export const profile: Profile = {
  start,
  asUser,
  onePrompt: ["-p"],
  undoCommand: "/undo",
  shellTool: "bash",
  pastesFiles: true,
  reasoning: ANTHROPIC_REASONING,
};
