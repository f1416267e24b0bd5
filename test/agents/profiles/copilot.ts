import { say } from "../../support/agents/model-server";
import { Copilot, shell } from "../copilot";
import { programPath } from "../programs";
import { userRig } from "../user-rig";
import { ANTHROPIC, ANTHROPIC_REASONING, CHECKING_MODEL, isImage, mentioning, messagesRequest } from "./common";
import type { Driver, Profile } from "./profile";

/** No two requests have the same time in their newest prompt, and no two conversations the same folder of their own. */
function comparable(entries: unknown[]): unknown[] {
  const texts = entries.map((entry) => JSON.stringify(entry).replace(/<session_context>.*?<\/session_context>/, ""));
  const newest = texts.at(-1).replace(/<current_datetime>.*?<\/current_datetime>/, "");
  return texts.with(-1, newest).map((text) => JSON.parse(text));
}

function start(): Driver {
  const rig = new Copilot();
  rig.env.COPILOT_MODEL = CHECKING_MODEL;
  const ask = (ready, prompt, steps, files = []) => {
    const { argv, directory } = ready ?? { argv: ["copilot"], directory: rig.repo.root };
    const attached = files.filter(isImage).map((file) => `--attachment=${file}`);
    const named = files.filter((file) => !isImage(file));
    return rig.run({ argv: [...argv, ...attached], directory }, mentioning(prompt, named), steps);
  };
  return {
    rig,
    ...ANTHROPIC,
    shell,
    addFile: (name) => rig.create(name, "new\n"),
    ask,
    compact: (ready) => ask(ready, "/compact", []),
    request: () => comparable(messagesRequest(rig.model)),
  };
}

function asUser() {
  return userRig("copilot", new Copilot(), { say, shell }, [programPath("copilot"), "--allow-tool=shell"]);
}

export const profile: Profile = {
  start,
  asUser,
  onePrompt: ["-p"],
  shellTool: "bash",
  pastesFiles: false,
  reasoning: ANTHROPIC_REASONING,
};
