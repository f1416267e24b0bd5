import { BINARY, type Sandbox } from "../sandbox";
import { startScreen } from "../system/screen";
import { until } from "./recording";

/** mendcode on an 80-column terminal, which stays open to show how it has ended. */
export async function openChat(repo: Sandbox, words: string[], env?: Sandbox["env"]) {
  const screen = startScreen(
    repo,
    ["sh", "-c", 'trap : INT; "$@"; echo "exit $?"; exec cat', "sh", BINARY, ...words],
    80,
    40,
    env,
  );
  await screen.shows(/Ctrl-D leaves|Esc cancels|exit \d/);
  /** What is in the input. */
  const input = () => /─\n› ?([\s\S]*?)\n\S/.exec(screen.text())?.[1];
  return {
    ...screen,
    hasInput: (text: string) =>
      until(
        () => input() === text,
        () => `the input ${text} in\n${screen.text()}`,
      ),
    /** Waits until a turn is recorded, and the chat is idle. */
    ended: (turn: number) => screen.shows(new RegExp(`Recorded turn ${turn}\\b[\\s\\S]*Ctrl-D leaves`)),
    async leave() {
      screen.press("C-d");
      await screen.shows("exit 0");
      screen[Symbol.dispose]();
    },
  };
}
