import { expect, test } from "bun:test";
import { userConfig } from "../../../support/agents/acp";
import { ClaudeLog } from "../../../support/agents/logs";
import { sandbox } from "../../../support/sandbox";
import { imported } from "../../../support/scenarios/importing";
import { allObjects } from "../../../support/scenarios/recording";

test.each([
  ["project", "notes.txt", true],
  ["project", "customers.csv", false],
  ["linked", "customers.csv", false],
  ["excluded", "notes.txt", false],
  ["plain", "notes.txt", true],
])("a mentioned file in the %s folder, %s, is stored: %p", (folder, name, isStored) => {
  using repo = sandbox({ ".gitignore": "customers.csv\n" });
  repo.git("worktree", "add", "-q", "../linked");
  userConfig(repo, { exclude: [`${repo.base}/excluded`] });
  const content = { type: "text", file: { content: "Its very words" } };
  const attachment = { type: "file", filename: `${repo.base}/${folder}/${name}`, content };
  imported(repo, new ClaudeLog().user("Read it").add("attachment", { attachment }).reply("Read.").rows);
  expect(allObjects(repo).includes("Its very words")).toBe(isStored);
});
