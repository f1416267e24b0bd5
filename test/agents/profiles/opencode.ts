import { say } from "../../support/agents/model-server";
import { spoken, until } from "../../support/scenarios/recording";
import * as opencodes from "../opencode";
import { userRig } from "../user-rig";
import { ANTHROPIC, ANTHROPIC_REASONING, CHECKING_MODEL, isImage, messagesRequest } from "./common";
import type { Driver, Profile } from "./profile";

/** One server does all the turns, since a start takes seconds. It reads the conversation anew for each prompt. */
function start(name: opencodes.Name): Driver {
  const rig = new opencodes.Opencode(undefined, name);
  const { repo, model } = rig;
  const config = `${repo.home}/.config/${name}/${name}.json`;
  repo.write({ [config]: repo.read(config).replaceAll("model-1", CHECKING_MODEL) });
  let serving = rig.serve();
  const fileOf = (name: string) => ({
    type: "file",
    filename: name,
    mime: isImage(name) ? "image/png" : "text/plain",
    url: `file://${repo.root}/${name}`,
  });
  return {
    rig,
    ...ANTHROPIC,
    shell: opencodes.shell,
    addFile: (name) => opencodes.write(name, "new\n"),
    async ask(ready, text, steps, files = []) {
      const post = await serving;
      model.script(text, ...steps);
      const directory = ready?.directory ?? repo.root;
      const id = ready?.nativeId ?? (await post("/session")).id;
      await post(`/session/${id}/message?directory=${directory}`, {
        parts: [{ type: "text", text }, ...files.map(fileOf)],
      });
      await until(() => !repo.json("-C", directory, "status").running);
    },
    // `/instance/dispose` answers before it is done, and would then abort the next prompt.
    async reload() {
      await rig.stop();
      serving = rig.serve();
    },
    async compact({ nativeId }) {
      const post = await serving;
      await post(`/session/${nativeId}/summarize`, { providerID: "scripted", modelID: CHECKING_MODEL });
      await until(() => spoken(repo).includes("notice: Conversation compacted"));
    },
    request: () => messagesRequest(model),
  };
}

export const profileOf = (name: opencodes.Name): Profile => ({
  start: () => start(name),
  asUser: () => userRig(name, new opencodes.Opencode(undefined, name), { say, shell: opencodes.shell }),
  onePrompt: ["run"],
  shellTool: "bash",
  pastesFiles: true,
  reasoning: ANTHROPIC_REASONING,
});

export const profile = profileOf("opencode");
