import { expect, test } from "bun:test";
import { acpSite } from "../../support/agents/acp";
import { call } from "../../support/agents/engine";
import { BINARY, type Sandbox } from "../../support/sandbox";
import { boardShows, expectWaitThenWork, IDLE, waitingFor } from "../../support/scenarios/board";
import { engineProject } from "../../support/scenarios/queueing";
import { gate, until } from "../../support/scenarios/recording";
import { startScreen } from "../../support/system/screen";
import { lacks } from "../../support/system/tools";

const LINES = "1\n2\n3\n4\n5\n6\n";
const COMMAND = "echo agent >> a.txt";

/** Sends a prompt, edits while its question is open, answers with `key`, and undoes the turn. */
async function expectEditsKept(repo: Sandbox, key: string, ...args: string[]): Promise<void> {
  repo.write({ "a.txt": LINES });
  using screen = startScreen(repo, [BINARY, "send", ...args], 100, 40);
  await screen.shows("○ Yes");
  repo.write({ "a.txt": `user\n${LINES}`, "mine.txt": "mine\n" });
  await boardShows(repo, waitingFor("permission", { subject: COMMAND }));
  screen.press(key);
  await boardShows(repo, IDLE);
  await until(() => !repo.json("status").running);
  const restored = key === "y" ? ["a.txt"] : [];
  expect(repo.json("undo")).toMatchObject({ complete: true, files: { restored, removed: [] } });
  expect([repo.read("a.txt"), repo.read("mine.txt")]).toEqual([`user\n${LINES}`, "mine\n"]);
}

const forEachAnswer = test.skipIf(lacks("tmux")).each(["y", "n"]);

forEachAnswer("edits made while the engine asks are the user's, with the answer %s", async (key) => {
  using project = engineProject();
  project.model.script("Append", call("shell", { command: COMMAND }));
  await expectEditsKept(project.repo, key, "Append");
});

forEachAnswer("edits made while an ACP agent asks are the user's, with the answer %s", async (key) => {
  using site = acpSite();
  await expectEditsKept(site.repo, key, `ask ${COMMAND}`, "--agent", "ant");
});

async function expectOnBoard(repo: Sandbox, command, tool: string, ...args: string[]): Promise<void> {
  using screen = startScreen(repo, [BINARY, "send", ...args], 100, 40);
  await expectWaitThenWork(repo, command, tool, waitingFor("permission"), () => screen.press("y"));
  await boardShows(repo, IDLE);
}

test.skipIf(lacks("tmux"))("the engine's approved command shows as working", async () => {
  using project = engineProject();
  const long = gate(project.repo);
  project.model.script("Run", call("shell", { command: long.command }));
  await expectOnBoard(project.repo, long, "shell", "Run");
});

test.skipIf(lacks("tmux"))("an ACP agent's approved command shows as working", async () => {
  using site = acpSite();
  const long = gate(site.repo);
  await expectOnBoard(site.repo, long, "execute", `ask ${long.command}`, "--agent", "ant");
});
