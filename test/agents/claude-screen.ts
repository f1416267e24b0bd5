import { dirname } from "node:path";
import type { Step } from "../support/agents/model-server";
import { BINARY } from "../support/sandbox";
import { until } from "../support/scenarios/recording";
import { startScreen } from "../support/system/screen";
import { API_KEY, type Claude, COMMAND } from "./claude";
import { programPath } from "./programs";

/** Claude Code's interactive screen. */
export async function openScreen(
  { repo, env, model }: Claude,
  mode: "allowing" | "default" = "allowing",
  isResumed = false,
) {
  const answered = {
    hasCompletedOnboarding: true,
    theme: "dark",
    customApiKeyResponses: { approved: [API_KEY], rejected: [] },
    projects: { [repo.root]: { hasTrustDialogAccepted: true } },
  };
  repo.write({ [`${env.CLAUDE_CONFIG_DIR}/.claude.json`]: JSON.stringify(answered) });
  const argv = mode === "default" ? [programPath("claude"), "--permission-mode", "default"] : COMMAND;
  // A wider screen opens a panel of changes beside the conversation.
  const resume = [BINARY, "resume", "--", ...argv.slice(1)];
  const PATH = `${dirname(programPath("claude"))}:${env.PATH}`;
  const screen = isResumed
    ? startScreen(repo, resume, 108, 60, { ...env, PATH })
    : startScreen(repo, argv, 108, 60, env);
  return {
    ...screen,
    async type(prompt: string, ...steps: Step[]) {
      model.script(prompt, ...steps);
      await screen.shows(mode === "default" ? /for shortcuts|manual mode/ : "accept edits");
      await screen.enter(prompt);
    },
  };
}

/** Claude Code's own rewind, of the conversation alone. */
export async function rewindLastPrompt(screen: Awaited<ReturnType<typeof openScreen>>): Promise<void> {
  await screen.type("/rewind");
  await screen.shows("(current)");
  screen.press("Up");
  await until(() => !/❯ \(current\)/.test(screen.text()), screen.text);
  screen.press("Enter");
  await screen.shows("Restore conversation");
  screen.press("Enter");
  await screen.shows("accept edits");
  screen.press("C-u");
}
