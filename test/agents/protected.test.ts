/** A turn that deletes a protected file: the warning reaches each agent's screen, and not its model. */
import { expect, test } from "bun:test";
import * as geminiModel from "../support/agents/gemini-model";
import { say } from "../support/agents/model-server";
import * as responses from "../support/agents/responses-server";
import type { Sandbox } from "../support/sandbox";
import { ENV, PHRASE } from "../support/scenarios/protected";
import { allObjects, until } from "../support/scenarios/recording";
import { startScreen } from "../support/system/screen";
import * as claudeCode from "./claude";
import * as claudeScreen from "./claude-screen";
import * as codexCli from "./codex";
import * as codexScreen from "./codex-screen";
import * as geminiCli from "./gemini";
import * as geminiScreen from "./gemini-screen";
import * as opencodeCli from "./opencode";
import * as piCli from "./pi";
import { programPath } from "./programs";
import { screenTest } from "./screen-test";

const DELETE = "unlink .env";

async function warnsAndUndoes(
  repo: Sandbox,
  screen: { shows(text: string): Promise<unknown> },
  model: { requests: unknown[] },
) {
  await screen.shows("This turn deleted .env");
  await until(() => repo.json("status").turns === 1 && !repo.json("status").running);
  expect(JSON.stringify(model.requests)).not.toContain("This turn deleted");
  expect(repo.json("undo").complete).toBe(true);
  expect(repo.read(".env")).toBe(ENV);
  expect(repo.json("status").faults).toEqual([]);
}

screenTest("Claude Code, after asking for permission", async () => {
  await using claude = new claudeCode.Claude();
  claude.repo.write({ ".env": ENV });
  using screen = await claudeScreen.openScreen(claude, "default");
  await screen.type("Tidy up", claudeCode.shell("rm .env"), say("Tidy."));
  await screen.shows("Do you want to proceed");
  // A key that comes as the question opens is dropped.
  await Bun.sleep(1000);
  screen.press("Enter");
  await warnsAndUndoes(claude.repo, screen, claude.model);
});

screenTest("Codex", async () => {
  await using codex = new codexCli.Codex();
  codex.repo.write({ ".env": ENV });
  await codex.approveHooks();
  using screen = codexScreen.openScreen(codex, []);
  await screen.shows(/context left|for shortcuts|Ask Codex/);
  await screen.type("Tidy up", codexCli.shell(DELETE), responses.say("Tidy."));
  await warnsAndUndoes(codex.repo, screen, codex.model);
});

screenTest("Gemini CLI", async () => {
  await using gemini = new geminiCli.Gemini();
  gemini.repo.write({ ".env": ENV });
  using screen = geminiScreen.openScreen(gemini);
  await screen.type("Tidy up", geminiCli.shell(DELETE), geminiModel.say("Tidy."));
  await warnsAndUndoes(gemini.repo, screen, gemini.model);
});

screenTest("pi", async () => {
  await using pi = new piCli.Pi();
  pi.repo.write({ ".env": ENV });
  using screen = startScreen(pi.repo, piCli.COMMAND, 160, 80, pi.env);
  pi.model.script("Tidy up", piCli.shell(DELETE), say("Tidy."));
  await screen.shows("mendcode.js");
  await screen.enter("Tidy up ");
  await warnsAndUndoes(pi.repo, screen, pi.model);
});

screenTest("opencode", async () => {
  await using opencode = new opencodeCli.Opencode();
  opencode.repo.write({ ".env": ENV });
  using screen = startScreen(opencode.repo, [programPath("opencode")], 110, 50);
  opencode.model.script("Tidy up", opencodeCli.shell(DELETE), say("Tidy."));
  await screen.shows("Ask anything");
  await screen.enter("Tidy up");
  await warnsAndUndoes(opencode.repo, screen, opencode.model);
});

test("after a resume, Claude Code's model has a marker for the project's secret, and is told what that is", async () => {
  await using claude = new claudeCode.Claude();
  const { repo } = claude;
  repo.write({ ".env": ENV });
  await claude.ask("Read the settings", claudeCode.shell("cat .env"));
  await claude.ask("Something else");
  repo.json("undo");
  claude.resume();
  await claude.ask("Go on");
  expect(claude.sent()).toMatch(/MAILER=‹secret:1›.*is a placeholder for a credential/);
  expect(claude.sent() + allObjects(repo)).not.toContain(PHRASE);
});
