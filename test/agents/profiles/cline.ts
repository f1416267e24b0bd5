import * as google from "../../support/agents/gemini-model";
import { until } from "../../support/scenarios/recording";
import * as clines from "../cline";
import { openScreen } from "../cline-screen";
import { programPath } from "../programs";
import { userRig } from "../user-rig";
import { isImage, mentioning } from "./common";
import type { Driver, Profile } from "./profile";

function start(): Driver {
  const rig = new clines.Cline();
  const ask = (ready, prompt, steps, files = []) => {
    // A conversation that goes on without the screen gets no mentioned image, so the model reads that.
    const images = files.filter(isImage).map((name) => ({ path: `${rig.repo.root}/${name}` }));
    const reads = images.length > 0 ? [google.call("read_files", { files: images })] : [];
    const texts = files.filter((file) => !isImage(file));
    return rig.run(ready ?? {}, mentioning(prompt, texts), ...reads, ...steps);
  };
  return {
    rig,
    think: google.think,
    say: google.say,
    shell: clines.shell,
    addFile: (name) => clines.write(`${rig.repo.root}/${name}`, "new\n"),
    ask,
    // Over ACP it never compacts. On its screen it does so by itself, when the context is nearly full.
    async compact({ argv }) {
      rig.setProvider({ contextWindow: 12_000 });
      using screen = openScreen(rig, ...argv.slice(1));
      await screen.shows("The end.");
      await screen.type("Make room", google.say("Room is made."));
      await screen.recorded("Make room");
      await until(() => rig.hub() !== undefined);
      rig.setProvider();
    },
    request() {
      const { systemInstruction, tools, contents } = rig.model.requests.at(-1);
      const parts = contents.flatMap(({ role, parts }) => parts.map((part) => ({ role, ...part })));
      return [{ systemInstruction, tools }, ...parts];
    },
  };
}

/** Cline takes a prompt with no space in it for a mistyped command. */
const WITH_A_SPACE = 'test "$1" = --act && set -- --act "$2 "; exec "$0" "$@"';

export const profile: Profile = {
  start,
  asUser: () =>
    userRig("cline", new clines.Cline(), { say: google.say, shell: clines.shell }, [
      "sh",
      "-c",
      WITH_A_SPACE,
      programPath("cline"),
    ]),
  onePrompt: ["--act"],
  shellTool: "run_commands",
  attachedImage: /to read first: \S+dot\.png/,
  pastesFiles: true,
  reasoning: /"thoughtSignature":/,
};
