import { expect, test } from "bun:test";
import { sandbox } from "../../support/sandbox";

test("the user's ignored files in an agent's folder come back, and the agent's own state is left out", () => {
  using repo = sandbox({ ".gitignore": ".cursor/\n.qwen/\n.kilo/\n" });
  const mine = [".cursor/rules/style.mdc", ".cursor/mcp.json", ".qwen/.env", ".kilo/rules/a.md"];
  repo.write(Object.fromEntries([...mine, ".kilo/agent-manager.json"].map((path) => [path, "Mine\n"])));
  repo.turn("Tidy up", "rm -r .cursor .qwen .kilo");
  repo.json("undo");
  expect([mine.filter((path) => repo.exists(path)), repo.exists(".kilo/agent-manager.json")]).toEqual([mine, false]);
});
