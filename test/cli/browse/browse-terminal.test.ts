import { describe, expect, test } from "bun:test";
import { resolve } from "node:path";
import { BINARY, sandbox } from "../../support/sandbox";
import { onScreen, SHELL_MODES } from "../../support/scenarios/browse";
import { until } from "../../support/scenarios/recording";
import { isRunning } from "../../support/system/processes";
import { startScreen } from "../../support/system/screen";
import { lacks } from "../../support/system/tools";

const TERMINAL = resolve(import.meta.dir, "../../../cli/screen/terminal.ts");

function twoTurns() {
  const repo = sandbox();
  for (const prompt of ["older", "newer"]) repo.turn(prompt, "true");
  return repo;
}

describe.skipIf(lacks("tmux"))("the terminal is given back", () => {
  test.each([
    ["Escape", 0],
    ["C-c", 130],
    ["SIGINT", 130],
    ["SIGTERM", 143],
    ["SIGHUP", 129],
  ])("on %s", async (cause, status) => {
    using repo = twoTurns();
    using screen = onScreen(repo, ["browse"]);
    await screen.selects("newer");
    expect(screen.modes()).toBe("alternate 1, cursor 0, wrap 0\n");
    if (cause.startsWith("SIG")) process.kill(screen.pid(), cause);
    else screen.press(cause);
    await screen.ends(status);
    expect(screen.modes()).toBe(SHELL_MODES);
    screen.paste("plain paste");
    await screen.shows(/^plain paste$/m);
  });

  test("on an exception that nothing catches", async () => {
    const program = `import { Terminal } from ${JSON.stringify(TERMINAL)};
      new Terminal().open(); setTimeout(() => { throw new Error("unfore" + "seen"); });`;
    const script = 'before=$(stty -g); "$0" -e "$1"; [ "$before" = "$(stty -g)" ] && echo kept; exec cat';
    using repo = sandbox();
    using screen = startScreen(repo, ["sh", "-c", script, process.execPath, program], 100, 40);
    await screen.shows(/unforeseen[\s\S]*kept/);
    expect(screen.tmux("display", "-p", "#{alternate_on} #{cursor_flag}")).toBe("0 1\n");
  });

  test("on Ctrl-Z, and taken again at its new size", async () => {
    using repo = twoTurns();
    using screen = startScreen(repo, ["sh", "-i"], 120, 24, { PS1: "ready> ", BINARY });
    await screen.enter('"$BINARY" browse');
    await screen.shows("[Conversation]");
    screen.press("C-z");
    await screen.shows(/(?:Stopped|suspended)[\s\S]*ready>/);
    expect(screen.tmux("display", "-p", "#{alternate_on} #{cursor_flag}")).toBe("0 1\n");
    screen.tmux("resize-window", "-x", "50", "-y", "20");
    await screen.enter("fg");
    await screen.shows(/\n─{50}\n enter actions/);
    screen.press("Up");
    await screen.shows(/❯.*older/);
  });

  test("and nothing keeps running once it has closed", async () => {
    using repo = twoTurns();
    using screen = onScreen(repo, ["browse"]);
    await screen.selects("newer");
    const pid = screen.pid();
    expect(isRunning(pid)).toBe(true);
    screen.tmux("kill-server");
    await until(() => !isRunning(pid));
  });
});
