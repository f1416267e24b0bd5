import { BINARY, type Sandbox, sandbox } from "../sandbox";
import { startScreen } from "../system/screen";
import { reply, talk } from "./export";

/** Three turns, each of which makes a file. */
export function threeTurns(): Sandbox {
  const repo = sandbox({ "a.txt": "start\n" });
  talk(repo, "Make the first file", [reply("Made **one** with a teapot.")], { "one.txt": "line of one\n" });
  talk(repo, "Make the second file", [reply("Made two with a kettle.")], { "two.txt": "line of two\n" });
  talk(repo, "Make the third file", [reply("Made three.")], { "three.txt": "line of three\n" });
  return repo;
}

interface Options {
  columns?: number;
  rows?: number;
  env?: Sandbox["env"];
}

/** Says how the command ended, and whether it left the terminal's settings as they were. */
const WATCHED = `before=$(stty -g); sh -c 'echo $$ > "$HOME/pid"; exec "$@"' sh "$@"; status=$?
[ "$before" = "$(stty -g)" ] && echo "exit $status, settings kept" || echo "exit $status, settings lost"; exec cat`;

/** Runs mendcode on a terminal that stays open after it. */
export function onScreen(repo: Sandbox, args: string[], { columns = 120, rows = 24, env }: Options = {}) {
  const screen = startScreen(repo, ["sh", "-c", WATCHED, "sh", BINARY, ...args], columns, rows, env);
  return {
    ...screen,
    pid: () => Number(repo.read(`${repo.home}/pid`)),
    /** Waits until the cursor is on a row that matches. */
    selects: (row: string) => screen.shows(new RegExp(`^❯.*${row}`, "m")),
    ends: (status: number) => screen.shows(`exit ${status}, settings kept`),
    modes: () => screen.tmux("display", "-p", "alternate #{alternate_on}, cursor #{cursor_flag}, wrap #{wrap_flag}"),
  };
}

export const SHELL_MODES = "alternate 0, cursor 1, wrap 1\n";
