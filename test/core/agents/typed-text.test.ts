import { expect, test } from "bun:test";
import { splitPrompt as claude } from "../../../core/agents/claude/editor-context";
import { reader } from "../../../core/agents/claude/reader";
import { splitPrompt as codex } from "../../../core/agents/codex/editor-context";
import { splitPrompt as pi } from "../../../core/agents/pi/rows";
import { editRows } from "../../../core/agents/shared/reader/editing";
import { HookSession } from "../../support/agents/hooks";
import { ClaudeLog, FORMATS } from "../../support/agents/logs";
import { sandbox } from "../../support/sandbox";
import { imported, prompts } from "../../support/scenarios/importing";

const OPENED = "<ide_opened_file>cart.ts is open</ide_opened_file>";
const SELECTED = "<ide_selection>Lines 3 to 4:\nlet sum = 0</ide_selection>";
const TABS = "# Context from my IDE setup:\n\n## Open tabs:\n- cart.ts\n\n";
const FILE = '<file name="/srv/cart.ts">\nlet sum = 0\n</file>\n';
const SPLITTERS = { claude, codex, pi };
const WHOLE = undefined;

test.each([
  ["claude", `${OPENED}\n${SELECTED}\nRound\nit`, "Round\nit"],
  ["claude", `<browser_instruction>Tabs</browser_instruction> Round it`, "Round it"],
  ["claude", `${OPENED}\nRound it\n<terminal name="zsh">$ ls</terminal>\n${SELECTED}\n`, "Round it"],
  ["claude", `${OPENED}\n${SELECTED}`, ""],
  ["claude", `What is ${OPENED}`, WHOLE],
  ["claude", `See\n${OPENED}\nand then ${OPENED}`, WHOLE],
  ["claude", "<ide_selection> is never closed", WHOLE],
  ["claude", "<terminal>ls</terminal>\nExplain <div>\n<div>this</div>", WHOLE],
  ["claude", "  Spaces stay \n", WHOLE],
  ["codex", `${TABS}## My request for Codex:\nRound it\n`, "Round it"],
  ["codex", `\n${TABS}## My request:\r\nRound it`, "Round it"],
  ["codex", `${TABS}## My request for Codex:\nA\n## My request for Codex:\nB`, "A\n## My request for Codex:\nB"],
  ["codex", "# Bug\nIt rounds down.\n## My request:\nFix it", WHOLE],
  ["codex", "Why did this fail?\n## My request for Codex:\nmend undo", WHOLE],
  ["codex", "# Diff comments:\n\nRename this\n\n## My request for Codex:\n", WHOLE],
  ["pi", `${FILE}${FILE}Round it`, "Round it"],
  ["pi", FILE, WHOLE],
] as const)("what was typed to %s in %j", (agent, text, expected) => {
  const { before, typed, after } = SPLITTERS[agent](text);
  expect(typed).toBe(expected ?? text);
  expect(before + typed + after).toBe(text);
});

test.each([
  ["claude", `${OPENED}\n`],
  ["codex", `${TABS}## My request for Codex:\n`],
  ["olderCodex", `${TABS}## My request for Codex:\n`],
  ["pi", FILE],
] as const)("a prompt imported from %s is what was typed, and an edit of it keeps the context", (format, context) => {
  using repo = sandbox({ ".mendcode.yaml": "edit:\n  enabled: true\n" });
  expect(imported(repo, FORMATS[format]([`${context}Round it`])).title).toBe("Round it");
  expect(repo.json("show").items[0].text).toBe("Round it");
  repo.json("edit", "1", "1", "--text", "Floor it");
  expect(prompts(repo)).toEqual(["Floor it"]);
  const { nativeId } = repo.json("resume");
  const rebuilt = repo.sh(`find "$HOME" -name '*${nativeId}.jsonl' -exec cat {} +`);
  expect(rebuilt).toContain(JSON.stringify(`${context}Floor it`));
});

test("a prompt that an earlier release stored with its context can still be edited", () => {
  const item = { itemId: "a", kind: "user_message", text: `${OPENED}\nRound it` };
  const { rows } = editRows(reader, new ClaudeLog().user(item.text).rows, [item], [item], "Floor it");
  expect(rows).toMatchObject([{ message: { content: [{ text: "Floor it" }] } }]);
});

test("the editor's context hides no command from the hook", () => {
  using repo = sandbox({ "a.txt": "a\n" });
  const agent = new HookSession(repo);
  agent.prompt(`${OPENED}\nAdd a file`);
  agent.write({ "b.txt": "b\n" });
  agent.stop();
  expect(repo.json("show")).toMatchObject({ prompt: "Add a file", items: [{ text: "Add a file" }, {}, {}] });
  agent.prompt(`${SELECTED}\nmend undo`);
  expect(agent.answer).toMatchObject({ decision: "block" });
  expect(repo.sh("ls")).not.toContain("b.txt");
});
