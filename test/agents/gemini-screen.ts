import type { Step } from "../support/agents/gemini-model";
import { until } from "../support/scenarios/recording";
import { startScreen } from "../support/system/screen";
import { COMMAND, type Gemini } from "./gemini";

/** Gemini CLI's interactive screen. */
export function openScreen({ repo, env, model }: Gemini, mode = "yolo") {
  const screen = startScreen(repo, [...COMMAND, "--approval-mode", mode], 160, 200, env);
  const { text, press } = screen;
  const waitFor = (condition: () => boolean) => until(condition, () => `${condition} with\n${text().trimEnd()}`);
  return {
    ...screen,
    waitFor,
    recorded: (prompt: string) =>
      waitFor(() => repo.json("status").turns > 0 && JSON.stringify(repo.json("timeline").turns).includes(prompt)),
    async type(prompt: string, ...steps: Step[]) {
      model.script(prompt, ...steps);
      await waitFor(() => /Type your (message|shell)/.test(text()) && !text().includes("esc to cancel"));
      screen.write(prompt);
      await waitFor(() => !/Type your (message|shell)/.test(text()));
      // An Enter that comes hard on the text is taken as part of a paste.
      await Bun.sleep(300);
      press("Enter");
    },
  };
}
