import type { Step } from "../support/agents/responses-server";
import { startScreen } from "../support/system/screen";
import type { Codex } from "./codex";
import { programPath } from "./programs";

/** Codex's interactive screen. */
export function openScreen({ repo, env, model }: Codex, args: string[]) {
  const screen = startScreen(repo, [programPath("codex"), "--no-alt-screen", ...args], 160, 80, env);
  return {
    ...screen,
    async type(prompt: string, ...steps: Step[]) {
      model.script(prompt, ...steps);
      // Enter after keys that came fast would count as part of a paste.
      screen.paste(prompt);
      await screen.shows(prompt);
      screen.press("Enter");
    },
  };
}
