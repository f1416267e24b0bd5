import type { Step } from "../support/agents/gemini-model";
import { until } from "../support/scenarios/recording";
import { startScreen } from "../support/system/screen";
import type { Cline } from "./cline";
import { programPath } from "./programs";

/** Cline's interactive screen. Its turns run in the hub if one was listening when it opened. */
export function openScreen({ repo, model }: Cline, ...args: string[]) {
  const screen = startScreen(repo, [programPath("cline"), "--tui", ...args], 160, 200);
  const { text, press } = screen;
  const waitFor = (condition: () => boolean) => until(condition, () => `${condition} with\n${text().trimEnd()}`);
  const isAtPrompt = () => /❯ (?:Ask anything|What can I do|Plan something)/.test(text());
  return {
    ...screen,
    waitFor,
    recorded: (prompt: string) =>
      waitFor(() => repo.json("status").turns > 0 && JSON.stringify(repo.json("timeline").turns).includes(prompt)),
    async type(prompt: string, ...steps: Step[]) {
      if (steps.length > 0) model.script(prompt, ...steps);
      await waitFor(isAtPrompt);
      screen.write(prompt);
      await waitFor(() => !isAtPrompt());
      // An Enter that comes hard on the text is taken as part of a paste.
      await Bun.sleep(300);
      press("Enter");
    },
  };
}
