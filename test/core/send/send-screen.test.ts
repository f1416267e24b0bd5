import { expect, test } from "bun:test";
import { call } from "../../support/agents/engine";
import { BINARY } from "../../support/sandbox";
import { engineProject } from "../../support/scenarios/queueing";
import { startScreen } from "../../support/system/screen";
import { lacks } from "../../support/system/tools";

test.skipIf(lacks("tmux"))("on a terminal each call is a question, and Ctrl-C there cancels the turn", async () => {
  using project = engineProject();
  const { repo, model } = project;
  const files = ["agreed", "refused", "cancelled"];
  model.script("Touch them", ...files.map((file) => call("shell", { command: `touch ${file}` })));
  using screen = startScreen(repo, ["sh", "-c", '"$0" send "Touch them"; read line', BINARY], 100, 40);
  for (const [at, key] of ["y", "n", "C-c"].entries()) {
    await screen.shows(`touch ${files[at]}\n│  ○ Yes`);
    screen.press(key);
  }
  await screen.shows("(cancelled)");
  expect(files.map((file) => repo.exists(file))).toEqual([true, false, false]);
});
