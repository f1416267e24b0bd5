import { expect, test } from "bun:test";
import { preview } from "../../../../core/base/text";
import { HookSession } from "../../../support/agents/hooks";
import { ClaudeLog, FORMATS } from "../../../support/agents/logs";
import { sandbox } from "../../../support/sandbox";
import { imported, prompts } from "../../../support/scenarios/importing";

const attached = (type: string, media_type: string) => [{ type, source: { type: "base64", media_type, data: "AAAA" } }];

test.each([
  ["\x1b[1;31mFAIL\x1b[0m cart.ts", "FAIL cart.ts"],
  ["\x1b[2K\x1b[38:5:9m\x9b1mFAIL\x1b(B\x1b[m", "FAIL"],
  ["\x1b]8;;file:///cart.ts\x1b\\cart.ts\x1b]8;;\x07 fails", "cart.ts fails"],
  ["list[0m] \x1b]never closed", "list[0m] ]never closed"],
])("the preview of %j has no terminal codes", (text, expected) => {
  expect(preview(text)).toBe(expected);
});

test("colour codes stay in the prompt, and out of the title", () => {
  using repo = sandbox();
  expect(imported(repo, FORMATS.pi(["\x1b[31mFAIL\x1b[0m, fix it"])).title).toBe("FAIL, fix it");
  expect(repo.json("show").prompt).toStartWith("\x1b[31m");
});

test("turns without words are named for what they are, and the session by its first words", () => {
  using repo = sandbox();
  const log = new ClaudeLog().result("earlier", "output").reply("That is all");
  log.user(attached("image", "image/png")).reply("A chart").turn("Round it");
  log.user(attached("document", "application/pdf")).reply("A report");
  expect(imported(repo, log.rows).title).toBe("Round it");
  expect(prompts(repo)).toEqual(["(no prompt)", "(image)", "Round it", "(attachment)"]);
  expect(repo.json("show", "2").prompt).toBe("");
  const wordless = new ClaudeLog().user(attached("image", "image/png")).reply("A chart");
  expect(imported(repo, wordless.rows).title).toBe("(image)");
});

test("a recorded prompt that is only an image is named so too", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.promptId = "first";
  agent.send("UserPromptSubmit", { prompt: "" });
  agent.row("user", attached("image", "image/png"));
  agent.stop();
  expect(repo.json("timeline")).toMatchObject({ title: "(image)", turns: [{ preview: "(image)" }] });
});
