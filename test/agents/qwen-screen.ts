import type { Step } from "../support/agents/model-server";
import { until } from "../support/scenarios/recording";
import { startScreen } from "../support/system/screen";
import { programPath } from "./programs";
import type { Qwen } from "./qwen";

const EMPTY_PROMPT = "Type your message";

/** Qwen Code's interactive screen. */
export function openScreen({ repo, env, model }: Qwen, ...args: string[]) {
  const screen = startScreen(repo, [programPath("qwen"), ...args], 160, 200, env);
  const { text, press } = screen;
  const waitFor = (condition: () => boolean) => until(condition, () => `${condition} with\n${text().trimEnd()}`);
  const idle = () => waitFor(() => text().includes(EMPTY_PROMPT) && !text().includes("esc to cancel"));
  return {
    ...screen,
    waitFor,
    async rewindLastTurn() {
      await idle();
      press("Escape");
      await screen.shows(/Esc again/i);
      press("Escape");
      await screen.shows("Rewind Conversation");
      press("Enter");
      await screen.shows("Restore conversation only");
      press("Enter");
      // It puts the prompt back, to be edited.
      await waitFor(() => !text().includes("Rewind Conversation") && !text().includes(EMPTY_PROMPT));
      press("C-u");
    },
    async type(prompt: string, ...steps: Step[]) {
      model.script(prompt, ...steps);
      await idle();
      screen.write(prompt);
      await waitFor(() => !text().includes(EMPTY_PROMPT));
      // An Enter that comes hard on the text is taken as part of a paste.
      await Bun.sleep(300);
      press("Enter");
    },
  };
}
